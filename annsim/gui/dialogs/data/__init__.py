"""Dialogs for importing, typing, editing and generating data."""
