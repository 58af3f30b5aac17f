"""The shape of the role table. Each `*_rows.py` beside this file holds one subject's rows."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ROLES = ["VIEWER", "MEMBER", "ADMIN", "OWNER"]


class Row(NamedTuple):
    """Who may run an operation, and a valid attempt at it as `attempt(api, team)`."""

    least_role: str
    attempt: Callable
    humans_only: bool = False
    writes: bool = True
    """Or exports: either way a denial is audited."""

    def allows(self, role, kind):
        is_high_enough = ROLES.index(role) >= ROLES.index(self.least_role)
        return is_high_enough and (kind == "USER" or not self.humans_only)


def reads(least_role, attempt):
    return Row(least_role, attempt, writes=False)


def writes(least_role, attempt):
    return Row(least_role, attempt)


def humans(least_role, attempt):
    return Row(least_role, attempt, humans_only=True)


def all_rows():
    modules = sorted(Path(__file__).parent.glob("*_rows.py"))
    tables = (import_module(f"tests.roles.{module.stem}").ROWS for module in modules)
    return {name: row for table in tables for name, row in table.items()}
