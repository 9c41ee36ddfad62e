"""The indexer: it makes clean and tagged documents searchable."""
