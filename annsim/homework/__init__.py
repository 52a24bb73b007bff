"""Homework: setting it, doing it and marking it, with one file and no server."""
