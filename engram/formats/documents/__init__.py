"""Documents, which are turned into Markdown and then split into notes."""
