"""What all training tasks share: settings, the optimiser and its schedule, losses and ONNX export."""
