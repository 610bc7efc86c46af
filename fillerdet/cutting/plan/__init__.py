"""Deciding what to remove, mute or keep. Nothing here writes a file."""
