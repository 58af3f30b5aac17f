"""Compares the indexes and constraints that Engram needs with those that a database has.

Names prove nothing in a database that others use: `IF NOT EXISTS` does nothing if the name is
taken, and nothing if an equal one has another name.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from engram.domain.errors import SetupError
from engram.store.database import Database
from engram.store.queries import cypher

_CREATION = re.compile(
    r"CREATE (?P<kind>[A-Z ]+) (?P<name>\w+) IF NOT EXISTS\s+FOR [^:]+:(?P<label>\w+)(?P<rest>.*)",
    re.DOTALL,
)
_REMOVAL = re.compile(r"DROP (?:INDEX|CONSTRAINT) (\w+)")
_PROPERTY = re.compile(r"\b[a-z]\.(\w+)")
_FOUND_BY_NAME = ("FULLTEXT INDEX", "VECTOR INDEX")
_SPARE_PREFIX = "engram_"


class Definition(NamedTuple):
    kind: str
    """As in its statement: CONSTRAINT, INDEX, FULLTEXT INDEX or VECTOR INDEX."""
    labels: tuple[str, ...]
    properties: tuple[str, ...]


class Present(NamedTuple):
    definition: Definition
    has_failed: bool


@dataclass(frozen=True)
class Needed:
    name: str
    definition: Definition
    statement: str

    def name_in(self, present: dict[str, Present]) -> str | None:
        """What the database calls it, if it has it."""
        names = [self.name] if self.definition.kind in _FOUND_BY_NAME else [self.name, *present]
        fitting = (n for n in names if n in present and present[n].definition == self.definition)
        return next(fitting, None)

    def creation(self, present: dict[str, Present]) -> str:
        """Under a spare name, if something else has its own."""
        if self.name not in present or self.name_in(present) == self.name:
            return self.statement
        if self.definition.kind in _FOUND_BY_NAME:
            raise SetupError(
                f"This database has another index called {self.name}, and Engram needs that name. "
                "Drop or rename it, or give Engram a database of its own."
            )
        return self.statement.replace(self.name, _SPARE_PREFIX + self.name, 1)

    def removal(self, present: dict[str, Present]) -> str | None:
        """Never of what someone else has made."""
        name = self.name_in(present)
        if name not in (self.name, _SPARE_PREFIX + self.name):
            return None
        return f"DROP {self.definition.kind.split()[-1]} {name} IF EXISTS"


def created_by(statement: str) -> Needed | None:
    if not (found := _CREATION.search(statement)):
        return None
    properties = tuple(_PROPERTY.findall(found["rest"]))
    definition = Definition(found["kind"], (found["label"],), properties)
    return Needed(found["name"], definition, " ".join(found[0].split()))


def dropped_by(statement: str) -> str | None:
    found = _REMOVAL.search(statement)
    return found[1] if found else None


def needed_after(statements: Iterable[str]) -> dict[str, Needed]:
    needed = {}
    for statement in statements:
        if index := created_by(statement):
            needed[index.name] = index
        needed.pop(dropped_by(statement) or "", None)
    return needed


async def present_in(database: Database) -> dict[str, Present]:
    rows = await database.run_on_leader(cypher("maintenance.indexes"), {})
    return {
        name: Present(Definition(kind, tuple(labels or ()), tuple(properties or ())), has_failed)
        for name, kind, labels, properties, has_failed in rows
    }
