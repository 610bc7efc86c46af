"""Labelling each word as fluent or disfluent, and grouping the labels into edits."""
