"""Train the link ranker."""
