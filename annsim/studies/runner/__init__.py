"""What the studies share: folds, variants of a project, and running many at once."""
