"""Reading from the web, politely."""
