"""The annotators, which all read one set of token arrays."""
