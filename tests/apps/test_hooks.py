"""What an app's model and its user are told by `engram hook`."""

import socket
import subprocess
import sys

import pytest

from engram.client.apps import hook
from engram.client.apps.events import OUTPUT_BYTES
from tests.support.apps import WITH_HOOKS, CodingApp, Told, run_hook

SHOP = {"type": "PRODUCT", "name": "shop"}
FRIDAYS, SIGNED = "Never run migrations on Fridays.", "Sign every commit."
STAGING = "The staging database is reset every night."
ASKS_STAGING = "Why is my data gone from the staging database? See seed_orders.py"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Neo4j may still be planning its queries."""
    monkeypatch.setattr(hook, "DEADLINE_SECONDS", 60)


@pytest.fixture
def shop(local, git):
    git("remote", "add", "origin", "git@example.com:acme/shop.git")
    local.owner.write(FRIDAYS, memoryClass="RULE")
    local.owner.write(SIGNED, memoryClass="RULE", enforcement=90, scope=SHOP)
    local.owner.write("Write in French.", memoryClass="RULE", scope=SHOP | {"name": "blog"})
    local.owner.write(STAGING)
    return local


@pytest.fixture
def app():
    return CodingApp("claude-code")


def texts(told):
    return [line.split('"')[1] for line in told.model.splitlines() if line.endswith('"')]


@pytest.mark.parametrize("name", WITH_HOOKS)
def test_a_session_gets_its_rules_and_then_each_relevant_memory_once(shop, name):
    app = CodingApp(name)

    assert texts(app.start()) == [SIGNED, FRIDAYS]
    assert app.prompt("Write a haiku about autumn leaves") == Told()
    assert texts(app.prompt(ASKS_STAGING)) == [STAGING]
    assert app.prompt(ASKS_STAGING) == Told()
    assert texts(app.compact()) + texts(app.prompt(ASKS_STAGING)) == [SIGNED, FRIDAYS, STAGING]
    assert texts(CodingApp(name, session="other").prompt(ASKS_STAGING))[-1] == STAGING


def test_a_resumed_session_gets_only_a_new_binding_rule(shop, app):
    app.start()
    shop.owner.write("Never force-push.", memoryClass="RULE", enforcement=90)

    assert texts(app.start("resume")) == ["Never force-push."]


def test_a_memory_that_was_given_comes_again_when_it_may_be_outdated(local, app):
    local.owner.write(npm := "We use npm to install packages.")
    assert texts(app.prompt("Install the packages with npm")) == [npm]
    local.owner.write(pnpm := "We have moved from npm to pnpm.")

    told = app.prompt("Install the packages with npm")

    assert texts(told) == [pnpm, npm]
    assert "POSSIBLY OUTDATED" in told.model


def test_another_repository_brings_its_own_rules(shop, app, tmp_path, monkeypatch):
    app.start()
    (tmp_path / "blog").mkdir()
    monkeypatch.chdir(tmp_path / "blog")

    assert "Write in French." in texts(app.prompt("hello"))


def test_rules_past_the_apps_limit_are_counted_and_binding_ones_follow(local, app):
    rules = [f"Rule {n}: " + "keep each word very tidy " * 20 for n in range(22)]
    inputs = [{"content": rule, "memoryClass": "RULE", "enforcement": 90} for rule in rules]
    local.owner.mutate("memoriesWrite", inputs=inputs)

    first = app.start()

    assert OUTPUT_BYTES / 2 < len(first.model.encode()) <= OUTPUT_BYTES
    assert first.model.endswith(f"({22 - len(texts(first))} more rules did not fit.)")
    later = [text for _ in range(3) for text in texts(app.prompt("go on"))]
    assert sorted(texts(first) + later) == sorted(rules)


def test_a_request_to_remember_is_stored_once_by_the_agent(shop, app):
    prompt = "Fix the build. Also, remember that we bill through Stripe. Then run the tests."

    told = [app.prompt(prompt), app.prompt(prompt), CodingApp("cursor").prompt(prompt)]

    [stored] = shop.owner.query(
        "memories",
        "nodes { content createdBy { kind } }",
        filter={"scopes": [SHOP], "classes": ["OBSERVATION"]},
    )["nodes"]
    assert stored == {"content": "We bill through Stripe.", "createdBy": {"kind": "AGENT"}}
    assert all("don't save it again" in each.model for each in told)


def test_a_rule_to_remember_waits_for_review(local, app):
    assert "waits for review" in app.prompt("Remember: never deploy without a backup").model


def test_the_user_is_told_of_a_note_that_was_refused(local, app):
    app.prompt(prompt := "Remember: never deploy without a backup")
    [proposal] = local.owner.list(statuses=["PROPOSED"])
    local.owner.mutate("memoryReject", id=proposal["id"], reason="Backups are automatic.")

    told = app.prompt(prompt)

    assert told.user.startswith("Engram did not store")
    assert (told.user.endswith("Backups are automatic."), told.model) == (True, "")


def test_a_huge_prompt_and_broken_text_are_answered(shop, app):
    app.start()

    told = app.prompt(f"{ASKS_STAGING} \ud83d\n" + "staging database was reset\n" * 50_000)

    assert (texts(told), told.user) == ([STAGING], "")


@pytest.mark.parametrize("name", ["claude-code", "cursor"])
@pytest.mark.parametrize("state", ["down", "hung"])
def test_a_server_that_is_away_is_reported_once(shop, name, state, monkeypatch):
    app = CodingApp(name)
    with socket.socket() as away, monkeypatch.context() as outage:
        away.bind(("127.0.0.1", 0))
        if state == "hung":
            away.listen()
            outage.setattr(hook, "DEADLINE_SECONDS", 0.2)
        outage.setenv("ENGRAM_URL", f"http://127.0.0.1:{away.getsockname()[1]}")
        outage.setenv("ENGRAM_KEY", "key")

        assert app.start().user.startswith("Engram gives no memory for now.")
        assert app.prompt("hello") == Told()
        assert "may not have stored" in app.prompt("Remember that we use tabs.").user

    assert texts(app.prompt("hello")) == [SIGNED, FRIDAYS]


def test_a_key_that_no_longer_works_is_named_as_the_cause(local, app):
    local.owner.mutate("memberRemove", id=local.agent.id)

    assert "key" in app.start().user


@pytest.mark.parametrize(
    "payload",
    [b"", b"[]", b"\xff", b'{"workspace_roots": 3}', b'{"hook_event_name": "sessionStart"}'],
)
def test_what_is_no_event_of_the_app_gets_no_answer(payload):
    assert run_hook(payload, "claude-code") == ""


def test_a_wrong_option_does_not_block_the_prompt():
    with pytest.raises(SystemExit) as ended:
        run_hook(b"{}", "claude-code", "--unknown")

    assert ended.value.code == 1


def test_a_prompt_loads_no_slow_module(shop, app):
    app.start()
    command = [sys.executable, "-X", "importtime", "-m", "engram", "hook", "claude-code"]
    payload = app.payload("UserPromptSubmit", prompt=ASKS_STAGING)

    done = subprocess.run(command, input=payload, capture_output=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "engram.client.apps.hook" in loaded
    assert not loaded & {"typer", "msgspec", "dataclasses", "http.client", "subprocess", "shutil"}
