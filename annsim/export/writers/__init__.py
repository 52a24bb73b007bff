"""One writer for each format that a model is exported in."""
