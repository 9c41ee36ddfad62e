"""Rebuild the model of topics."""
