"""Steps: the changes that a user lays over a table, such as a log or an excluded row."""
