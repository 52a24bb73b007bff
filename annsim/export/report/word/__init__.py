"""A report as a Word file, in which the tables, charts and equations are Word's own."""
