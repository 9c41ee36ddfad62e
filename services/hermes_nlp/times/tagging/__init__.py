"""From tokens to labelled phrases: terms, the hidden Markov model and its decoder."""
