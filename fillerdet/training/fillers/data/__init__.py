"""Loading a labelled corpus as batches of training crops and validation windows."""
