"""Every reader and writer: labels, transcripts, results, reviews and timelines."""
