"""The three methods of detection. Each implements `base.Method`."""
