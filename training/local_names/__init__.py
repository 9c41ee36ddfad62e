"""The starter's tables of local names. ``README.md`` describes the model-labelled files here."""
