"""Guesses, with no language model, that a newer memory changes what an older one says."""
