"""Alerts: matching tagged documents against standing queries, and delivering what is found."""
