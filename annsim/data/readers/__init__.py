"""Readers that turn a file or pasted text into a table."""
