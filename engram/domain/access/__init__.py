"""Workspaces, members, keys and sign-in."""
