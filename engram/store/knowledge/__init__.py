"""Entities, relations, facts, profiles and key-value state."""
