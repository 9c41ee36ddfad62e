"""The name finders of languages other than English."""
