"""A newer memory that seems to change an older one comes first, and marks it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.recall.updates.signals import WEIGHTS, signals

NPM, PNPM = "We use npm to install packages.", "We have moved from npm to pnpm."
QUESTION = "What do we install packages with, npm?"
SHOP = {"type": "PRODUCT", "name": "shop"}


def hits(api, query=QUESTION, **arguments):
    """Each hit's text, with that of the memory that marks it."""
    selection = "hits { memory { content } possiblyOutdatedBy { content } }"
    return [
        (hit["memory"]["content"], (hit["possiblyOutdatedBy"] or {}).get("content"))
        for hit in api.query("recall", selection, query=query, **arguments)["hits"]
    ]


def queued(team):
    pairs = team.owner.query("nearMatches", "pairs { kind older { content } }")["pairs"]
    return [(pair["kind"], pair["older"]["content"]) for pair in pairs]


def context(api, query=QUESTION, **arguments):
    return api.query("context", "text", query=query, **arguments)["text"].splitlines()


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        (NPM, PNPM, QUESTION),
        ("Uploads are limited to 25 MB.", "Uploads are limited to 100 MB.", "Is 25 MB the limit?"),
        (
            "Guests may export reports.",
            "Guests may no longer export reports.",
            "May guests export?",
        ),
    ],
)
def test_the_newer_comes_first_and_marks_the_older_which_stays(team, older, newer, question):
    team.agent.write(older)
    team.agent.write(newer)

    assert hits(team.viewer, question) == [(newer, None), (older, newer)]
    assert team.owner.count() == 2


def test_a_change_reaches_a_reader_who_asks_for_one_hit(team):
    team.agent.write(NPM)
    team.agent.write(PNPM)

    assert hits(team.viewer, NPM, limit=1) == [(PNPM, None)]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The billing service uses Postgres.", "The search service uses Elasticsearch."),
        ("Ana speaks Portuguese.", "Ana also speaks German."),
        ("In 2019 we used npm.", "We now use pnpm."),
        ("We use npm.", "We might move from npm to pnpm next year."),
    ],
)
def test_what_is_still_true_is_not_marked(team, older, newer):
    team.agent.write(older)
    team.agent.write(newer)

    assert dict(hits(team.viewer, older)) == {older: None, newer: None}


def test_a_context_says_it_in_words(team):
    team.agent.write(NPM)
    newer = team.agent.write(PNPM)

    _, first, second = context(team.viewer)

    assert PNPM in first
    assert second.endswith(f'POSSIBLY OUTDATED by the newer {newer["id"]}] "{NPM}"')


def test_when_it_happened_counts_and_not_when_it_was_written(team):
    team.agent.write(PNPM, occurredAt="2025-06-01T00:00:00Z")
    team.agent.write(NPM, occurredAt="2024-01-01T00:00:00Z")

    assert hits(team.viewer) == [(PNPM, None), (NPM, PNPM)]


def test_turns_and_events_are_history(team):
    team.agent.mutate("conversationAppend", session="s", turns=[{"speaker": "Al", "text": NPM}])
    team.agent.write("We install packages with npm.", kind="event", occurredAt="2024-01-01T00:00Z")
    team.agent.write(PNPM)

    assert [mark for _, mark in hits(team.viewer)] == [None, None, None]


def test_the_mark_goes_with_the_memory_that_made_it(team):
    team.agent.write(NPM)
    team.agent.change("memoryArchive", id=team.agent.write(PNPM)["id"])

    assert hits(team.viewer) == [(NPM, None)]


def test_a_proposal_or_a_narrower_memory_marks_no_shared_one_for_others(team):
    team.owner.write(NPM)
    team.agent.write(PNPM, propose=True)
    team.agent.write(PNPM, scope={"type": "USER", "name": "ana"})
    team.agent.write(PNPM, scope=SHOP)

    assert dict(hits(team.viewer))[NPM] is None
    assert not any("OUTDATED" in line for line in context(team.viewer))
    assert any("OUTDATED" in line for line in context(team.viewer, scopes=[SHOP]))


def test_an_agents_note_leaves_a_rule_first_and_unmarked_and_goes_to_review(team):
    team.owner.write(NPM, memoryClass="RULE", enforcement=90)
    team.agent.write(note := "The team dropped npm in favour of pnpm across the whole monorepo.")

    assert hits(team.viewer, note) == [(NPM, None), (note, None)]
    assert not any("newer" in line for line in context(team.viewer))
    assert queued(team) == [("CONFLICT", NPM)]


@pytest.mark.parametrize("how", ["written", "approved"])
def test_a_persons_word_disputes_a_rule_which_still_binds(team, how):
    team.owner.write(NPM, memoryClass="RULE", enforcement=90)
    if how == "written":
        team.member.write(PNPM)
    else:
        team.owner.approve(team.agent.write(PNPM, propose=True))

    heading, rule, _, note = context(team.viewer)

    assert hits(team.viewer, PNPM) == [(NPM, PNPM), (PNPM, None)]
    assert heading == "## Rules that always apply"
    assert "DISPUTED" in rule
    assert "STILL APPLIES" in rule
    assert PNPM in note
    assert queued(team) == [("CONFLICT", NPM)]


@pytest.mark.parametrize("is_approved", [False, True])
def test_housekeeping_neither_gives_a_persons_word_nor_takes_it(team, is_approved):
    admin, user = team.owner, team.agent.user("ana")
    rule, note = admin.write(NPM), team.agent.write(PNPM, propose=is_approved)
    admin.promote(rule, "RULE")
    if is_approved:
        admin.approve(note)
    tool, other = (
        admin.mutate("entityCreate", "entity { id }", input={"name": name})["entity"]["id"]
        for name in ("pnpm", "Performant")
    )

    admin.mutate("entityLinkMentions", id=tool)
    admin.mutate("entityMerge", id=tool, into=other)
    admin.change("memoryArchive", id=note["id"])
    admin.change("memoryRestore", id=note["id"])
    admin.update(note, tags=["tools"])
    last = team.agent.update(note, tags=["javascript"])

    assert last["version"] == 7 + is_approved
    for reader in (team.viewer, user):
        assert dict(hits(reader))[NPM] == (PNPM if is_approved else None)


def test_an_approval_does_not_cover_what_the_agent_makes_of_the_text(team):
    rule = team.owner.write(NPM)
    note = team.owner.approve(team.agent.write("The office has plants.", propose=True))

    team.agent.update(note, content=PNPM)
    team.owner.promote(rule, "RULE")
    team.owner.update(note, tags=["tools"])

    assert hits(team.viewer) == [(NPM, None), (PNPM, None)]


WORDS = "we use now not npm pnpm moved from to the is 5 10 MB no longer Ana . , ; was Ünï 東京 "
texts = st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=30)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_any_two_texts_can_be_compared_and_none_changes_itself(older, newer):
    assert set(signals(older, newer) or ()) <= WEIGHTS.keys()
    if "." not in older and ";" not in older:
        assert signals(older, older) is None
