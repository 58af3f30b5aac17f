"""Encrypted values, wherever they are: in a node's `sealed`, with its `id` for their owner."""

from collections.abc import Sequence

from engram.domain.memories.keyring import Keyring
from engram.store.database import Database, Graph
from engram.store.memories import memories
from engram.store.queries import cypher


async def require_keys(database: Database, keyring: Keyring) -> int:
    """Count the keys in use. Raises `EncryptionKeyUnavailable` if the keyring lacks one."""
    samples = await database.run_on_leader(cypher("maintenance.sealed_samples"), {})
    for sample in samples:
        keyring.open(sample["sealed"], owner=sample["id"])
    return len(samples)


async def under_older_keys(database: Database, keyring: Keyring) -> dict[str, list[str]]:
    """The nodes to pass to `reseal`, by workspace."""
    query = cypher("maintenance.sealed_under_other_keys")
    rows = await database.run_on_leader(query, {"prefix": keyring.current_prefix})
    return {row["workspace"]: row["elements"] for row in rows}


async def reseal(graph: Graph, elements: Sequence[str]) -> None:
    keyring, rows = graph.keyring, []
    for element, id, sealed, memory in await graph.run("maintenance.get_sealed", elements=elements):
        properties = {"sealed": keyring.seal(keyring.open(sealed, owner=id), owner=id)}
        if memory:  # Its fingerprint is blinded with the key, and duplicates are found by it.
            stored = memories.properties(graph, memories.load(graph, memory))
            properties["fingerprint"] = stored["fingerprint"]
        rows.append({"element": element, "properties": properties})
    await graph.run("maintenance.set_sealed", rows=rows)
