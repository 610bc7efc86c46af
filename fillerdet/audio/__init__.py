"""Any file or array as blocks of (channels, samples) at the model's rate."""
