"""A project as an immutable value: its edits, its training, its templates and its file."""
