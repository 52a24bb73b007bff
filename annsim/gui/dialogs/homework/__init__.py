"""The lecturer's dialogs, which set a homework and mark it."""
