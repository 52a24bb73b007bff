"""Views of the arithmetic of the next training step."""
