"""The views of a control bench: its block diagram, its trial and its arithmetic."""
