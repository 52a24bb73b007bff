"""The Data page: the table itself, with its checks and its steps."""
