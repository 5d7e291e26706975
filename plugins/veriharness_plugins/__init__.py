"""The built-in plugins. They use the public API only, and are registered as a third party's are."""
