"""Views of a run's progress, and of past runs beside it."""
