"""What a recording's events and pauses say of its speakers."""
