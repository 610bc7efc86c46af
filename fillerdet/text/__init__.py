"""Removing disfluent words from text, and translating the result."""
