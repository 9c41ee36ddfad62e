"""Readers that split files into items and fix their ids. Making text of an item is the cleaner's job."""
