"""Built-in general."""
