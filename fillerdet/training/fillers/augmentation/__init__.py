"""Data augmentation for the filler detector."""
