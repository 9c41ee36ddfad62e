"""HTTP for everything that Hermes fetches or sends, with a guard against private addresses."""
