"""Tracks that were recorded together: their microphones, bleed and speakers."""
