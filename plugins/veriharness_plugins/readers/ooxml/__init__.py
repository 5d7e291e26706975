"""What Word, PowerPoint and Excel files have in common: the package, charts and drawings."""
