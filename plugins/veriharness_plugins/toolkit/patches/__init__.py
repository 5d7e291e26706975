"""Applying, comparing and rewriting patches, and patching text in place, inside the sandbox."""
