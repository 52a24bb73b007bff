"""The numbers of the next training step, for working through by hand."""
