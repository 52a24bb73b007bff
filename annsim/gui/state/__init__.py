"""The open project, its selection and its training thread. There is no widget here."""
