"""Facts about written language: identification, the spelling of fillers, and punctuation."""
