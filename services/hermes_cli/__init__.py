"""The ``hermes`` command: the only package that imports services."""
