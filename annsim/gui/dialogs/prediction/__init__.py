"""The dialog that reads new rows to predict."""
