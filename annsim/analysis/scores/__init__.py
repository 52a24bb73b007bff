"""Scores of a model's predictions, and of the baselines beside it."""
