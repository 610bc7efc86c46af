"""Cutting fillers out of recordings: `plan` decides the edits, and `render` writes them. See docs/cut.md."""
