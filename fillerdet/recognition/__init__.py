"""Recognising the words of a recording, with times that are good enough to cut on."""
