"""LangGraph's filters on values, and its patterns for namespaces."""

import operator
from collections.abc import Mapping
from datetime import date
from typing import Any

from langgraph.store.base import MatchCondition

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def has_fields(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(_fits(value.get(name), condition) for name, condition in wanted.items())


def has_path(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    spare = len(namespace) - len(condition.path)
    labels = namespace if condition.match_type == "prefix" else namespace[spare:]
    pairs = zip(labels, condition.path, strict=False)
    return spare >= 0 and all(pattern in ("*", label) for label, pattern in pairs)


def _fits(value: Any, wanted: Any) -> bool:
    match wanted:
        case dict() if any(name.startswith("$") for name in wanted):
            return all(_compares(value, name, operand) for name, operand in wanted.items())
        case dict():
            return isinstance(value, dict) and has_fields(value, wanted)
        case list() | tuple():
            is_as_long = isinstance(value, list) and len(value) == len(wanted)
            return is_as_long and all(map(_fits, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](value, operand))
    if name not in _ORDERINGS:
        raise ValueError(f"A filter has no operator {name}.")
    bound = operand.isoformat() if isinstance(operand, date) else operand
    try:
        return bool(_ORDERINGS[name](float(value), float(bound)))
    except (TypeError, ValueError):
        are_texts = isinstance(value, str) and isinstance(bound, str)
        return are_texts and bool(_ORDERINGS[name](value, bound))
