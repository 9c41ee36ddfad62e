"""Rebuilds the time tagger."""
