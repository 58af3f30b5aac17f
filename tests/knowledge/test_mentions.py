import pytest

from engram.domain.knowledge.entities import Alias, EntitySummary
from engram.domain.knowledge.entity_resolver import EntityResolver

NAMES = ("Will", "Mark", "May", ".NET", "Go", "IT", "Redis", "Anna", "Slack", "Will Ito", "make")


@pytest.mark.parametrize(
    ("text", "mentioned"),
    [
        ("We will ship on Monday", set()),
        ("Will we ship? Mark the ticket as done. Go to settings.", set()),
        ("Invoices are net 30. Net terms vary.", set()),
        ("It may slip to 3 May, or go out in May.", set()),
        ("There is no slack, so make haste.", set()),
        ("Will owns billing, and May is away.", {"Will", "May"}),
        ("Ask Mark to post it in Slack.", {"Mark", "Slack"}),
        (
            "The agent is in Go, the portal in .net, and IT runs `make`.",
            {"Go", ".NET", "IT", "make"},
        ),
        ("anna and will ito moved off redis", {"Anna", "Will Ito", "Redis"}),
    ],
)
def test_a_name_is_told_from_the_ordinary_word(text, mentioned):
    resolver = EntityResolver()
    for name in NAMES:
        resolver.add(EntitySummary(id=name, name=name, type="concept"), Alias(name=name))

    assert {entity.name for entity in resolver.with_mentions([], text)} == mentioned
