"""The parts of the Results page that are for a series or a plant."""
