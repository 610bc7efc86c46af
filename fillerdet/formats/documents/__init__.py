"""Editing the words and times of a transcript file, while the rest of the file stays as it is."""
