"""The main window: its frame, the start page and the areas that hold the panels and views."""
