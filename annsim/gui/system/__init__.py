"""The language, theme and preferences of the whole program."""
