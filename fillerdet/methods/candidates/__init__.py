"""The candidate path: fillers from the voiced stretches that no word accounts for."""
