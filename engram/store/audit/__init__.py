"""The audit chain, and the change feed that follows it."""
