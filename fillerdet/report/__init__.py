"""A page that tells speakers how they did. docs/report.md defines its figures."""
