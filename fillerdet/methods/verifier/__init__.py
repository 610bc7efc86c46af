"""The default method: the CRNN proposes fillers, and a small pretrained speech encoder checks them."""
