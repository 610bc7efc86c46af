"""A local page on which a person hears each filler and decides. docs/review.md describes it."""
