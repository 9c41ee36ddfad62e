"""Rebuild the model of tone."""
