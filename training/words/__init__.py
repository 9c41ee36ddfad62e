"""Rebuild the vocabulary and its word vectors."""
