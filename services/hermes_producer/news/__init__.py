"""Feeds, sitemaps and subscription lists. Nothing here uses the network."""
