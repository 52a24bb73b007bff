"""Questions about one model or one run."""
