"""The tone of a document, and its tone toward each name in it."""
