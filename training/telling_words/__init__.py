"""The words by which the cleaner tells the language of a short text."""
