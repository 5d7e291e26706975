"""Built-in documents."""
