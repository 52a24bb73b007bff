"""Jobs that build and train whole projects."""
