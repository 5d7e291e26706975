"""The YAML language: models, loading, validation and planning."""
