"""Dialogs for the automatic fit, races and other studies."""
