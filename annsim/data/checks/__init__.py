"""Checks: whatever was guessed about a table, or looks wrong in it, with ways to put it right."""
