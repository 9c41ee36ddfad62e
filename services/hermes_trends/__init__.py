"""Entities whose coverage bursts, or toward which the tone swings."""
