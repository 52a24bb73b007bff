"""Views of how well a model predicts its targets."""
