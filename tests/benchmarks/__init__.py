"""annsim beside its peers. Run with `./dev bench`; nothing here is a test."""
