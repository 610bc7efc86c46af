"""Model-made labels for raw recordings, as a corpus that training reads."""
