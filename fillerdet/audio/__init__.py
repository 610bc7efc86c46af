"""Decoding any file or array to 16 kHz blocks of (channels, samples), and measuring them."""
