"""Training a project, rewinding its run, and keeping past runs."""
