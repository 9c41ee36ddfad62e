"""The interface for assistants, by the Model Context Protocol. It only reads."""
