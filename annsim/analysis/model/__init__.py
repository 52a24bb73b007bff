"""Questions about one model: its response, importance, equation and error surface."""
