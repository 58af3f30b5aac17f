"""The gate, and the operations that run through it."""
