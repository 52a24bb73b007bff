"""Analyses that only one family of networks needs."""
