import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Literal, get_args, get_origin, is_typeddict

import pytest
from graphql import GraphQLEnumType

from engram import AsyncEngram, Engram, errors
from engram.api.graphql.schema import schema
from engram.client import inputs
from engram.client.connection import locate
from engram.client.transport import calls
from engram.client.transport.wire import camel, error_from
from engram.domain.errors import ErrorCode


def test_what_is_written_comes_back_typed(owner):
    moment = datetime(2026, 3, 1, 9, tzinfo=UTC)
    written = owner.write(
        "Every refund needs two approvers.",
        memory_class="RULE",
        tags=["billing"],
        metadata={"snake_case": {"stays_so": [1, None]}},
        scope={"type": "PRODUCT", "name": "checkout"},
        entities=[{"name": "Billing", "type": "project"}],
        occurred_at=moment,
    )

    memory = owner.get(written.id)

    assert written.created
    assert (memory.memory_class, memory.tags, memory.occurred_at) == ("RULE", ["billing"], moment)
    assert memory.metadata == {"snake_case": {"stays_so": [1, None]}}
    assert (memory.scope.name, memory.entities[0].name) == ("checkout", "Billing")


def test_remember_recall_and_context(owner):
    remembered = owner.remember("Remember that we bill through Stripe")
    owner.write("The office plants are watered on Fridays.")

    found = owner.recall("Which payment provider do we use?")

    assert remembered.inferred_by == "LOCAL"
    assert (found[0].memory.id, len(found)) == (remembered.id, len(list(found)))
    assert "Stripe" in f"{owner.context('billing')}"
    assert owner.explain("Stripe")[0].explanation.keywords > 0


def test_a_write_tells_of_review_conflicts_and_secrets(owner, agent):
    earlier = owner.write("Guests may export reports.")

    opposite = agent.write("Guests may not export reports.")
    rule = agent.write(f"Deploy with ghp_{'a' * 36}", memory_class="RULE")

    assert [(it.kind, it.memory.id) for it in opposite.near_matches] == [("CONFLICT", earlier.id)]
    assert (rule.status, rule.proposal.reason) == ("PROPOSED", "An agent wrote a rule.")
    assert rule.redacted == ["github-token"]


def test_an_update_changes_only_what_it_names_and_none_clears(owner):
    memory = owner.write("Standup is at 09:00.", title="Standup", kind="gotcha")

    edited = owner.update(memory.id, memory.version, title=None)

    assert (edited.title, edited.kind, edited.version) == (None, "gotcha", 2)
    assert owner.history(memory.id).revisions[0].memory.title == "Standup"


def test_errors_are_typed(owner, agent, server):
    memory = owner.write("Tags use semver.")

    with pytest.raises(errors.InvalidInput) as caught:
        owner.write(" ")
    assert (caught.value.code, caught.value.field) == ("INVALID_INPUT", "content")
    with pytest.raises(errors.InvalidInput, match="colour"):
        owner.write("Text", colour="red")
    with pytest.raises(errors.InvalidInput, match="JSON"):
        owner.write("Text", metadata={"ratio": float("nan")})
    with pytest.raises(errors.LimitExceeded):
        owner.write("x" * 40_000_000)
    with pytest.raises(errors.NotFound):
        owner.get("mem_missing")
    with pytest.raises(errors.StaleVersion):
        owner.update(memory.id, 7, kind="gotcha")
    with pytest.raises(errors.Forbidden):
        agent.promote(memory.id, 1, "FACT")
    with Engram(server.url, "engram_unknown") as stranger, pytest.raises(errors.Unauthenticated):
        stranger.viewer()


@pytest.mark.parametrize("code", ErrorCode)
def test_every_code_has_a_public_error(code):
    error = error_from({"code": code.value, "message": "Why."})

    assert error.code == code
    assert type(error).__name__ in errors.__all__


def test_a_refused_item_of_a_batch_keeps_its_place(owner, monkeypatch):
    monkeypatch.setattr("engram.domain.limits.BATCH", 2)

    first, refused, last = owner.write_many([{"content": text} for text in ("One", "", "Three")])

    assert (first.content, refused.field, last.content) == ("One", "content", "Three")


def test_a_malformed_item_stops_no_other(owner):
    faults = [{}, {"colour": "red"}, {}, {"occurred_at": "soon"}, {"metadata": object()}]

    results = owner.write_many({"content": f"Note {n}"} | it for n, it in enumerate(faults))

    assert [results[0].content, results[2].content] == ["Note 0", "Note 2"]
    for place, cause in [(1, "colour"), (3, "soon"), (4, "JSON")]:
        assert isinstance(results[place], errors.InvalidInput)
        assert cause in results[place].message
    assert owner.count() == 2


def test_lists_go_on_from_page_to_page(owner, monkeypatch):
    monkeypatch.setattr(calls, "PAGE_SIZE", 2)
    written = owner.write_many([{"content": f"Note {n}", "tags": ["t"]} for n in range(5)])

    assert sorted(it.id for it in owner.memories(tags=["t"])) == sorted(it.id for it in written)
    assert len(list(islice(owner.audit_records(action="memory.write_many"), 3))) == 3


def test_keys_are_paged_and_revoked_ones_stay(owner, team, monkeypatch):
    monkeypatch.setattr(calls, "PAGE_SIZE", 2)
    created = [owner.create_key(team.owner.id).key.id for _ in range(4)]
    owner.revoke_key(created[0])

    _, *later = owner.keys()
    assert [key.id for key in later] == created
    page = team.owner.query("keys", "totalCount nodes { id } pageInfo { hasNextPage }", first=2)
    assert (page["totalCount"], len(page["nodes"]), page["pageInfo"]["hasNextPage"]) == (5, 2, True)


def test_the_async_client_has_the_same_calls(team, monkeypatch):
    monkeypatch.setattr(calls, "PAGE_SIZE", 2)

    async def use():
        async with AsyncEngram(team.agent.url, team.agent.key) as engram:
            await asyncio.gather(*(engram.write(f"Ticket INC-{n} is closed.") for n in range(3)))
            with pytest.raises(errors.NotFound):
                await engram.get("mem_missing")
            return await engram.recall("INC-1"), [memory async for memory in engram.memories()]

    found, listed = asyncio.run(use())

    assert (found[0].memory.content, len(listed)) == ("Ticket INC-1 is closed.", 3)


def test_the_blocking_client_works_in_threads_and_inside_an_event_loop(owner):
    async def in_a_loop():
        return len(list(owner.memories()))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(owner.write, [f"Note {n}" for n in range(8)]))

    assert asyncio.run(in_a_loop()) == 8


def test_without_arguments_it_is_the_environments_key_or_the_local_agents(local, monkeypatch):
    with Engram() as engram:
        assert engram.viewer().principal.id == local.agent.id

    monkeypatch.setenv("ENGRAM_URL", f"{local.owner.url}/graphql")
    monkeypatch.setenv("ENGRAM_KEY", f"{local.viewer.key}\n")
    with Engram() as engram:
        assert engram.viewer().principal.id == local.viewer.id


def test_the_feeds_sample_needs_no_settings(local, capsys):
    page = (Path(__file__).parents[2] / "docs/feed.md").read_text(encoding="utf-8")

    exec(page.partition("```python\n")[2].partition("```")[0], {})

    assert "rebuilt every night" in capsys.readouterr().out


def test_the_local_keys_are_sent_to_no_other_server(local, closed_url):
    with pytest.raises(errors.Unauthenticated, match="ENGRAM_KEY"):
        locate(closed_url)
    assert locate(local.owner.url.replace("127.0.0.1", "localhost")).key == local.agent.key
    assert local.agent.key not in repr(locate())


@pytest.mark.parametrize("url", ["localhost:8765", "ftp://localhost", "http://", "http://a:port"])
def test_a_malformed_address_is_named(url):
    with pytest.raises(errors.InvalidInput, match="url"):
        locate(url, "key")


def test_with_no_server_the_error_says_how_to_start_one(closed_url):
    with pytest.raises(errors.Unreachable, match="engram serve"):
        Engram()
    with (
        Engram(closed_url, "key", retries=0) as engram,
        pytest.raises(errors.Unreachable, match="engram serve"),
    ):
        engram.recall("anything")


def test_the_argument_types_agree_with_the_schema():
    declared = schema._schema.type_map
    shared = [name for name in vars(inputs) if name in declared]

    for name in shared:
        ours, theirs = getattr(inputs, name), declared[name]
        if isinstance(theirs, GraphQLEnumType):
            assert set(get_args(ours)) == set(theirs.values), name
        else:
            assert set(camel(ours.__annotations__)) == set(theirs.fields), name
    enums = {name for name, it in vars(inputs).items() if get_origin(it) is Literal}
    assert enums <= set(shared)
    assert any(is_typeddict(getattr(inputs, name)) for name in shared)


def test_neither_the_client_nor_a_command_loads_a_server_dependency(local):
    local.owner.write("We bill through Stripe.")
    heavy = {"neo4j", "neomodel", "strawberry", "starlette", "fastembed", "openai", "numpy", "mcp"}
    command = [sys.executable, "-X", "importtime", "-m", "engram", "recall", "billing"]

    ran = subprocess.run(command, capture_output=True, text=True, check=True)

    loaded = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "Stripe" in ran.stdout
    assert "engram.client.api" in loaded
    assert not loaded & (heavy | {"pydantic", "httpx2", "rich", "asyncio"})


def test_a_confidence_that_looks_like_a_fraction_is_kept_with_a_warning(agent, team):
    with pytest.warns(UserWarning, match="For 95%, give 95"):
        written = agent.write("We bill monthly.", confidence=0.95)
    payload = team.agent.mutate("memoryWrite", "warning", input={"content": "A", "confidence": 0.5})

    assert written.confidence == pytest.approx(0.95, abs=0.06)
    assert "0.5%" in payload["warning"]
