"""Conversations, the jobs that learn from them, and the verdicts on pairs."""
