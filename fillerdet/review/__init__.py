"""Local pages in which a person listens to fillers and decides on them, or rates hesitation. See docs/review.md."""
