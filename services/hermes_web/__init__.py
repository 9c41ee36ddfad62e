"""The web page and its API, which finds documents in the index and enriches them from the store."""
