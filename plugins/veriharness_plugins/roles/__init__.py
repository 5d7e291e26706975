"""Built-in roles."""
