"""Five methods of cleaning a transcript, each implemented minimally. `compare` trains and scores them."""
