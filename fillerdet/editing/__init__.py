"""Cutting fillers out of recordings. docs/cut.md gives the method."""
