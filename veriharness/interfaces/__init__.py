"""The base classes and values that cross the plugin boundary."""
