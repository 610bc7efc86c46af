"""Model-written sentences to train and measure cleaning on."""
