"""An agent as an ONNX model, which runs without evosoma."""
