"""Build a knowledge base. ``builder.py`` reads dumps into shards of evidence, and ``assembly.py`` joins those."""
