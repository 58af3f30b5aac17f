"""Turns templates into pages. Jinja escapes every value, and nothing marks one as safe."""

from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from engram.api.failures import headers_for
from engram.console import error_messages, template_filters
from engram.console.fields import Fields
from engram.domain.access.permissions import Capability, Role
from engram.domain.errors import EngramError
from engram.domain.memories.memory import MemoryClass, ScopeType, Status, Weight
from engram.domain.recall.updates import ordering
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
    detail_lines=template_filters.detail_lines,
    difference=template_filters.difference,
    distinct_names=template_filters.distinct_names,
    explanation=error_messages.explanation,
    form_values=template_filters.form_values,
    held_for=template_filters.held_for,
    json=template_filters.as_json,
    label=error_messages.label,
    linked=error_messages.linked,
    percent=template_filters.percent,
    reworded=error_messages.reworded,
    state_of=template_filters.state_of,
    utc=template_filters.utc,
)
_TEMPLATES.tests.update(revision_of=template_filters.is_revision_of)
_TEMPLATES.globals.update(
    {enum.__name__: enum for enum in (Capability, MemoryClass, Role, ScopeType, Status, Weight)},
    is_dispute=ordering.is_dispute,
    is_binding=promotion.is_binding,
    may_manage=holds.may_manage,
    unconfirmed_class=promotion.unconfirmed_class,
)


def render(
    template: str, error: EngramError | None, posted: Fields | None = None, **context: Any
) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(
        error=error, posted=posted or Fields(), **context
    )
    return (
        HTMLResponse(html, error.http_status, headers_for(error)) if error else HTMLResponse(html)
    )
