"""Opening, saving and autosaving projects, and saving figures."""
