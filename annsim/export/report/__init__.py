"""The HTML report: its page, tables, figures and methods paragraph."""
