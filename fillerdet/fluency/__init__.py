"""Counts, rates and pauses for each speaker. See docs/speakers.md."""
