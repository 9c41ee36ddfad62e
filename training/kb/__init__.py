"""Rebuilds the starter knowledge base: ``python -m training.kb DATA``."""
