"""The HTML report on each speaker's fluency. docs/report.md defines its figures."""
