"""What is stored about two memories of which one may change the other."""

from collections.abc import Iterable

from engram.store.database import Graph


async def cosines(graph: Graph, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], float]:
    """By the two ids. A pair of which an admin chose to keep both is left out."""
    [row] = await graph.run("updates.cosines", pairs=list(map(list, pairs)))
    return {(older, newer): cosine for older, newer, cosine in row["pairs"] if cosine is not None}
