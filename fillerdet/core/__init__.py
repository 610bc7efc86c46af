"""The types and small tools that every other part shares."""
