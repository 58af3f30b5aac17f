"""A process's own copy of what recall searches. Neo4j stays the source of truth.

`indexes` keeps those that fit the budget, and `follower` keeps each current by the change log.
"""
