"""Screening: each party's risks, gathered into matters, with analysts' verdicts, and the report on them."""
