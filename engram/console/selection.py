"""Does one thing to each memory that is ticked in a list."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.responses import Response

from engram.console.error_messages import explanation
from engram.console.page_request import PageRequest
from engram.console.template_filters import counted, opening
from engram.domain.errors import InvalidInput, InvalidState, NotFound, StaleVersion, UserError
from engram.service.memories import reading

Act = Callable[[str, Any, Any], Awaitable[None]]
"""It gets an id, and the versions that the page showed of that memory and of its target."""


async def each_selected(
    request: PageRequest, act: Act, past_tense: str, one: str, many: str = ""
) -> Response:
    """`one` is what the list calls an item, and the name of its boxes. A refusal stops no other."""
    chosen = request.posted.all(one)
    if not chosen:
        raise InvalidInput(f"Select at least one {one} first.")
    refusals: dict[str, UserError] = {}
    for choice in chosen:
        id, _, versions = choice.partition(":")
        version, _, target_version = versions.partition(":")
        try:
            await act(id, version, target_version or None)
        except UserError as refusal:
            if len(chosen) == 1 and not isinstance(refusal, StaleVersion | InvalidState | NotFound):
                raise  # It is about a field of the form.
            refusals[id] = refusal
    if not refusals:
        return request.done(f"{past_tense} {counted(len(chosen), one, many)}.")
    refused = await reading.get_many(request.caller, list(refusals))
    lines = [
        f"“{opening(refused[id].text)}”: {explanation(refusal)}"
        if id in refused
        else f"A {one} has been erased since you opened this page."
        for id, refusal in refusals.items()
    ]
    tally = f"{past_tense} {len(chosen) - len(refusals)} of {len(chosen)}."
    raise StaleVersion("\n".join([tally, *lines]))
