"""How a call becomes a GraphQL request, and reaches the server."""
