"""`annsim.fit`, and the search for a model that the automatic fit makes."""
