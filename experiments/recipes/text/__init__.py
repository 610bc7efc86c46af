"""The recipes of the bundled taggers."""
