"""Our own versioned files: results, reviews and ratings. Every later release must read them."""
