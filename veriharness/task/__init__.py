"""Reading and validating a task."""
