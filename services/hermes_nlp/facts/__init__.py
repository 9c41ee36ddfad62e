"""Relations, events and the summary."""
