"""Embedders: ONNX by default, sentence-transformers, or an OpenAI-compatible endpoint."""
