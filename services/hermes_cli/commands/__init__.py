"""One module for each command. Slow imports stay inside the functions, so that help and search start fast."""
