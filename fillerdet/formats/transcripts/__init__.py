"""Reading word times and speaker turns, and writing transcripts and subtitles."""
