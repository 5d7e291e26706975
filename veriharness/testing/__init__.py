"""A scripted model and conformance suites."""
