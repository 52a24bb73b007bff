"""Small reusable widgets that know nothing of the open project."""
