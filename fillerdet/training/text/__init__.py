"""Training a tagger of disfluent words."""
