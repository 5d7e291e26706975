"""The run folder: journal, result, resume and replay."""
