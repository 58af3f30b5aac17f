"""Loads the queries in cypher/. No caller's text ever becomes part of one.

`// name: get` in memories.cypher starts the query `memories.get`, whichever subject's folder holds
that file. `{{ memories.fields }}` includes another query, and `{{ conditions }}` is a gap that the
code fills with other named queries. For a caller that is narrowed to an end user, a query
`get_narrowed` takes the place of `get`.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package, and a checkout beside it.
CYPHER_DIR = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"

_HEADING = re.compile(r"^// name: (\w+)$", re.MULTILINE)
_COMMENT = re.compile(r"^\s*//.*\n", re.MULTILINE)
_GAP = re.compile(r"\{\{ ([\w.]+) \}\}")


@lru_cache(maxsize=1024)
def cypher(name: str, narrowed: bool = False, /, **gaps: tuple[str, ...]) -> str:
    return "CYPHER 25\n" + _expand(name, narrowed, gaps)


def _expand(name: str, narrowed: bool, gaps: dict[str, tuple[str, ...]]) -> str:
    def fill(gap: re.Match[str]) -> str:
        names = (gap[1],) if "." in gap[1] else gaps[gap[1]]
        return "\n".join(_expand(included, narrowed, gaps) for included in names)

    stem, query = name.split(".")
    queries = _queries_of(stem)
    variant = queries.get(f"{query}_narrowed") if narrowed else None
    return _GAP.sub(fill, queries[query] if variant is None else variant)


@cache
def _queries_of(stem: str) -> dict[str, str]:
    [file] = (it for it in CYPHER_DIR.rglob(f"{stem}.cypher") if it.parent.name != "browser")
    parts = _HEADING.split(file.read_text(encoding="utf-8"))
    return {
        name: _COMMENT.sub("", text).strip()
        for name, text in zip(parts[1::2], parts[2::2], strict=True)
    }
