"""Work on a whole installation, for whoever holds its data folder. No key or role applies."""
