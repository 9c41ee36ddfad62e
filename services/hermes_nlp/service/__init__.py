"""The annotators as an HTTP service, and the client by which a worker uses it."""
