"""Five ways to clean a transcript, each as small as it can be. `compare` trains and scores them."""
