"""The cleaner: from raw items to plain text with a title, a date and a language."""
