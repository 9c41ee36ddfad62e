"""Readers of PDF, office files and markup."""
