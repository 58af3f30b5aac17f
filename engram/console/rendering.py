"""Turns templates into pages. Jinja escapes every value, and nothing marks one as safe."""

from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from engram.api.failures import headers_for
from engram.console import template_filters
from engram.domain.access.permissions import Capability, Role
from engram.domain.errors import EngramError
from engram.domain.memories.memory import MemoryClass, Status, Weight
from engram.domain.review import holds, promotion

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    ago=template_filters.ago,
    changed_fields=template_filters.changed_fields,
    counted=template_filters.counted,
    difference=template_filters.difference,
    explanation=template_filters.explanation,
    form_values=template_filters.form_values,
    held_for=template_filters.held_for,
    json=template_filters.as_json,
    label=template_filters.label,
    utc=template_filters.utc,
)
_TEMPLATES.globals.update(
    {enum.__name__: enum for enum in (Capability, MemoryClass, Role, Status, Weight)},
    is_binding=promotion.is_binding,
    may_manage=holds.may_manage,
)


def render(template: str, error: EngramError | None, **context: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(error=error, **context)
    return (
        HTMLResponse(html, error.http_status, headers_for(error)) if error else HTMLResponse(html)
    )
