"""Turns templates into pages. Jinja escapes every value, and nothing marks one as safe."""

from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from engram.api.failures import headers_for
from engram.console import wording
from engram.domain import ladder, review
from engram.domain.access import Capability, Role
from engram.domain.errors import EngramError
from engram.domain.memory import MemoryClass, Status, Weight

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    ago=wording.ago,
    changed_fields=wording.changed_fields,
    counted=wording.counted,
    difference=wording.difference,
    explanation=wording.explanation,
    form_values=wording.form_values,
    held_for=wording.held_for,
    json=wording.as_json,
    label=wording.label,
    utc=wording.utc,
)
_TEMPLATES.globals.update(
    {enum.__name__: enum for enum in (Capability, MemoryClass, Role, Status, Weight)},
    is_binding=ladder.is_binding,
    may_manage=review.may_manage,
)


def render(template: str, error: EngramError | None, **context: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(error=error, **context)
    return (
        HTMLResponse(html, error.http_status, headers_for(error)) if error else HTMLResponse(html)
    )
