"""The stories stage: it groups related documents and marks copies."""
