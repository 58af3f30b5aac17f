"""Engram's own export: its file format, and how it is written, encrypted and verified."""
