"""The built-in sources, a module for each. ``hermes_producer.following.visit`` says what a source is."""
