"""BERT-type models on onnxruntime.

A subprocess (`prepare`) downloads and converts a model once; `models` runs the result.
"""
