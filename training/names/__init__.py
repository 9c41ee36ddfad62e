"""Train the name finder."""
