"""The main text and metadata of web pages."""
