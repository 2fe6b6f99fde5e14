"""Embedders and rerankers behind a provider's HTTP API. Only an operator's setting turns one on."""
