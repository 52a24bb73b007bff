"""Edits: functions that take a project and return a changed one."""
