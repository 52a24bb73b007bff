"""The forward, backward and Jacobian passes over a network."""
