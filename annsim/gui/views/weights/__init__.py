"""Views of the weights: matrices, histograms and histories."""
