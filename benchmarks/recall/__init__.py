"""Recall's quality and speed, beside mem0's."""
