"""The controllers as step functions. Each follows its kernel in `rules/control/`."""
