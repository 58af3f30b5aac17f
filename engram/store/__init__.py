"""Neo4j. The only package that imports the driver or neomodel."""
