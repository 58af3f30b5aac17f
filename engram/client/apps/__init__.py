"""Coding apps, such as Claude Code: their settings, and the hooks that they run."""
