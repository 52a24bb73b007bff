"""Views of radial basis and fuzzy networks."""
