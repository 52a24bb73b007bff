"""The models that the automatic fit compares for a series. Each is one lagged network."""
