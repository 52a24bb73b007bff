"""The run loop, and the pieces that learning rules are built from."""
