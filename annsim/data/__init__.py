"""Tables of samples: reading them, generating them, splitting them and coding them."""
