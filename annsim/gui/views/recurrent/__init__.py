"""Views of models of sequences."""
