"""The graphics items that draw layers, neurons, links and notes."""
