"""What waits for a person, and whether the memory is used."""
