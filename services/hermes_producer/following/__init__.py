"""Following saved sources. ``hermes_producer.following.visit`` says what a source is."""

from hermes_producer.following.scheduler import follow

__all__ = ["follow"]
