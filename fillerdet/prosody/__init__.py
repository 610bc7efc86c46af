"""Measuring prosody, and rating hesitation from it. See docs/hesitation.md."""
