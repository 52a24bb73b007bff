"""Views of associative memories and other feedback networks."""
