"""The CRNN's pipeline from samples to events: windows, the saved model, spans and calibration."""
