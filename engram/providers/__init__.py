"""Embedding and language models. Nothing else in Engram imports fastembed or openai."""
