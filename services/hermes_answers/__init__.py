"""Answering a question with quoted passages. It reads only what the index and the store already hold."""
