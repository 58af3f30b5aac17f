"""Neo4j. The only package that imports the driver or neomodel."""

import logging

# A server logs what fails here. A command says it in its own words.
logging.getLogger(__name__).addHandler(logging.NullHandler())
