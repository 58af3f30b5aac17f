"""Search, ranking and the context for a prompt."""
