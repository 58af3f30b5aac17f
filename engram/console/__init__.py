"""The web console: server-rendered pages that run the same operations as every transport."""
