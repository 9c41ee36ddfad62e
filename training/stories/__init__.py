"""Rebuilds the table of term rarity that stories and summaries use."""
