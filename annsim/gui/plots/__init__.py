"""Plot widgets. They draw arrays, and know nothing of projects."""
