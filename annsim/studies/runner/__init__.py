"""What the studies share: folds, variants of a project, and the runner."""
