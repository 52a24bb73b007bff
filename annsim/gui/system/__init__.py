"""The language, theme and preferences of the whole program, and deleting Qt's graphics items."""
