"""The parts of the mix: its features, its members, their shares, and their one network."""
