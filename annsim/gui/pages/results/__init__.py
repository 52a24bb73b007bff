"""The Results page: how good the trained model is."""
