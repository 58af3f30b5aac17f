"""The files that Engram reads and writes. Nothing here touches the database."""
