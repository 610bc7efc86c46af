"""Training the hesitation committee."""
