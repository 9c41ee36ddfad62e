"""Producers: they read sources, fix each item's id, and put it on the bus."""
