"""Cleaning text with a sequence-to-sequence model, which can also reorder words."""
