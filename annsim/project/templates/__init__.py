"""Ready-made networks. Each module here offers its own in a tuple named `TEMPLATES`."""
