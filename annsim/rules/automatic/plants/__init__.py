"""The models that the automatic fit compares for a plant. Each is one lagged network."""
