"""Find names, and link them to the knowledge base."""
