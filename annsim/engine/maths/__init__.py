"""Compiled linear algebra, exp and log, and random numbers."""
