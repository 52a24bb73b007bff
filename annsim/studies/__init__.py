"""Studies and the automatic fit: work that builds and trains whole projects."""
