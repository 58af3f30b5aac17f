"""Conversations, and what is extracted from them."""
