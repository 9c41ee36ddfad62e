"""The one query language: ``syntax`` reads it, ``filters`` gives it meaning, and ``tree`` is what an index runs."""
