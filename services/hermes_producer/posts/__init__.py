"""Posts from X, Mastodon and Bluesky, as their files and APIs give them. Nothing here uses the network."""
