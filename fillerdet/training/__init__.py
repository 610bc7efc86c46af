"""Training in PyTorch Lightning. Only this package imports torch."""
