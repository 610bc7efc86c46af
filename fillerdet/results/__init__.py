"""The result of detection, `Detection`, and its plot."""
