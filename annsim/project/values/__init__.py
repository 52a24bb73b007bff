"""The values that a project is made of, and that its file stores."""
