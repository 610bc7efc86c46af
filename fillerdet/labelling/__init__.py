"""Labelling raw recordings by model, as a corpus that training reads."""
