"""Starts a server: its processes, its private Neo4j and its web application."""
