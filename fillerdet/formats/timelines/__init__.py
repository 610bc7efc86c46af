"""Markers and edited timelines for audio and video editors."""
