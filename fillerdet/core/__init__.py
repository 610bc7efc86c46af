"""The types that every part shares: events, words, labels, intervals, the clock and errors."""
