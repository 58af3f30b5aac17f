from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.knowledge.entities import EntitySummary
from engram.domain.knowledge.traversal import Match, on_paths

NODES = st.sampled_from("ABCDE")


def match(source, target):
    ends = [EntitySummary(id=name, name=name, type="tool") for name in (source, target)]
    return Match(ends[0], "uses", ends[1], confidence=70, depth=1, memory_id=source + target)


def routes(edges, route, target, steps):
    """Every way on to `target`, by trying them all."""
    if route[-1] == target:
        yield route
    elif steps:
        for source, following in edges:
            if source == route[-1] and following != route[0]:
                yield from routes(edges, route + following, target, steps - 1)


@settings(derandomize=True, deadline=None)
@given(st.sets(st.tuples(NODES, NODES), min_size=4), st.integers(1, 4))
def test_exactly_the_relations_on_a_short_enough_route_are_kept(edges, depth):
    expected = {r[n : n + 2] for r in routes(edges, "A", "E", depth) for n in range(len(r) - 1)}

    found = on_paths([match(*edge) for edge in edges], "A", "E", depth)

    assert sorted(match.memory_id for match in found) == sorted(expected)
