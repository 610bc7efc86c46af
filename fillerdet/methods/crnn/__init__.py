"""The small network's way from samples to events: windows, features, the saved model and spans."""
