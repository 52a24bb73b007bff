"""Dialogs that predict new rows and forecast a sequence."""
