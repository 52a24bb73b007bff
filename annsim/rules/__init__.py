"""The learning rules, by family. A rule is registered by being defined in this package."""
