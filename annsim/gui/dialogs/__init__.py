"""The dialogs, grouped by the job that they do."""
