"""Rebuild the word lists by which compounds are split."""
