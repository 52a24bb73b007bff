"""Views of competitive layers, feature maps and ART."""
