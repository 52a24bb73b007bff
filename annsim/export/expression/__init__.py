"""A model's forward pass as a tree of terms, which every writer prints."""
