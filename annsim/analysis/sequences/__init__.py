"""The charts of a sequence's model, described once for the window and the report."""
