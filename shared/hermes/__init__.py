"""What every Hermes service shares: messages, settings, the query, the runner and the three ports."""
