"""The persister: it writes clean and tagged documents to the store."""
