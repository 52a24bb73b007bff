"""Mouse, keyboard and drag-and-drop input on the canvas."""
