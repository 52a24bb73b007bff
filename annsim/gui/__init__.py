"""The window. It holds no mathematics, and nothing outside this package imports Qt."""
