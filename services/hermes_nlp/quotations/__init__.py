"""Direct speech, and who spoke it."""
