"""GraphQL documents that are past a limit."""

from engram.domain import limits


def nested(field, levels, innermost="id"):
    return f"{field} {{ " * levels + innermost + " }" * levels


def aliased(count, field):
    return "{ " + " ".join(f"a{n}: {field}" for n in range(count)) + " }"


_DOUBLING = " ".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(40))
TOO_MUCH = {
    "levels": f'{{ memory(id: "x") {{ {nested("supersedes", limits.QUERY_DEPTH)} }} }}',
    "too deeply": "{ " + nested("a", 5000) + " }",
    "uses itself": "{ ...A } fragment A on Query { ...A }",
    "aliases": aliased(limits.QUERY_ALIASES + 1, "__typename"),
    "selections": f"{{ ...F0 }} {_DOUBLING}",
    "repeats": "{ __typename } fragment Unused on Query { " + "viewer { role } " * 900 + "}",
    "tokens": "{ " + "a " * limits.DOCUMENT_TOKENS + "}",
    "characters": "{ __typename }" + " " * limits.DOCUMENT_CHARS,
    "cost": aliased(30, "memories(first: 500) { nodes { id } }"),
}
"""By the words that their refusal holds."""
