"""Finding the events of files, arrays, live audio, batches and conversations."""
