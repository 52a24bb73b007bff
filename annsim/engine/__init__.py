"""The compiled mathematics: forward, gradient and Jacobian passes, and the run loop."""
