"""Rebuild the dictionaries that gloss other languages in English."""
