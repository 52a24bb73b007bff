"""The course's catalogue of lessons, and what their buttons do."""
