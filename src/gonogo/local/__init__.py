"""Models that run on this machine, with ONNX Runtime."""
