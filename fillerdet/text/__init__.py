"""Words as text: which spellings mean what."""
