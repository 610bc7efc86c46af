"""Training the filler detector."""
