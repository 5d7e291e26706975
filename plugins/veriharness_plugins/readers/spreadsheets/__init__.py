"""Built-in spreadsheets."""
