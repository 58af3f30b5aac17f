"""What a hook reads from a prompt, a folder and a transcript."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.client.apps.prompts import to_be_remembered
from engram.client.apps.repository import product_of
from engram.client.apps.transcripts import messages_in


@pytest.mark.parametrize(
    ("prompt", "notes"),
    [
        ("remember that we use pnpm", ["remember that we use pnpm"]),
        ("Please remember that v1.2 is EOL. Now fix it.", ["remember that v1.2 is EOL."]),
        ("Fix it, and remember that CI is slow", ["remember that CI is slow"]),
        (
            "Remember that we must\r\nnever skip CI.\r\nFix it",
            ["Remember that we must\nnever skip CI."],
        ),
        ("Remember that some, e.g. Bo, use vim.", ["Remember that some, e.g. Bo, use vim."]),
        ("Remember this:\n- never rebase\n- sign", ["Remember this:\n- never rebase\n- sign"]),
        (
            "Remember that we never:\n1. rebase\n2. squash",
            ["Remember that we never:\n1. rebase\n2. squash"],
        ),
        ("Remember: A is B.\nRemember: C is D.", ["Remember: A is B.", "Remember: C is D."]),
        ("Fix it.  Just remember that CI is slow", ["remember that CI is slow"]),
        ("Thanks, I want you to remember that CI is slow", ["remember that CI is slow"]),
        ("- fix it\n- remember that CI is slow\n- push", ["remember that CI is slow"]),
        ('Remember that it says "Sold out." Fix it.', ['Remember that it says "Sold out."']),
        ("Remember that we use Go, C etc. Fix it.", ["Remember that we use Go, C etc."]),
        ("In tests, remember that the database is SQLite.", []),
        ("Remember that bug we had in the cart. It's back.", []),
        ("Remember that the command is:\n```\nmake check\n```", []),
        ("Remember that the steps are:\n\n- lint\n- test", []),
        ("Do you remember that bug?", []),
        ("Remember that bug from Monday?", []),
        ("I don't remember that option.", []),
        ("Remember to run the tests.", []),
        ("Translate:\n```\nRemember that the door is open.\n```", []),
        ("> Remember that the door is open.\nIs that so?", []),
        ("Summarise:\n\nRemember that the door is open.\n\nThanks", []),
    ],
)
def test_what_a_prompt_asks_to_remember(prompt, notes):
    assert to_be_remembered(prompt) == notes


@pytest.mark.parametrize(
    "note",
    [
        "Remember that U.S. orders are taxed.",
        "Remember that Mrs. Li owns billing.",
        "Remember that a pod takes approx. 3 GB for caches, logs etc. at 9 a.m. on Mondays.",
        "Remember that we save with `git add . && git commit`.",
        'Remember that the banner says "Sale! Buy now" in red.',
        "Remember that the order is: 1. lint 2. test",
    ],
)
def test_a_note_is_not_cut_at_a_stop_that_ends_no_sentence(note):
    assert to_be_remembered(f"{note}\nNow fix the build.") == [note]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["remember that ", "Remember:", "a", ". ", "\n", "- b", "?", ":"])))
def test_a_note_is_the_users_own_words(pieces):
    prompt = "".join(pieces)

    assert all(note in prompt for note in to_be_remembered(prompt))


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "https://ann:secret@example.com/acme/group/shop/",
        "ssh://git@example.com:22/shop.git",
        "../shop/.git",
    ],
)
def test_a_repository_is_named_by_its_origin(repository, git, url):
    git("remote", "add", "backup", "https://example.com/other.git")
    git("remote", "add", "origin", url)
    (repository / "src").mkdir()

    assert product_of(repository / "src") == "shop"


def test_without_a_remote_it_is_named_by_its_folder_in_any_worktree(repository, git, tmp_path):
    git("commit", "--allow-empty", "--message", "First")
    git("worktree", "add", str(tmp_path / "feature"))

    assert product_of(repository) == product_of(tmp_path / "feature") == "my checkout"


def test_a_plain_folder_is_a_product_and_a_home_folder_is_none(repository, home):
    assert product_of(repository) == "my checkout"
    assert product_of(home) is None
    assert product_of(home / "${workspaceFolder}") is None


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records) + '{"cut off'


def parts(text, type="text"):
    return [{"type": type, "text": text}]


TRANSCRIPTS = {
    "claude-code": lines(
        {"type": "summary", "summary": "no"},
        {"type": "user", "isMeta": True, "message": {"role": "user", "content": "no"}},
        {
            "type": "user",
            "message": {"role": "user", "content": "Why?<system-reminder>no</system-reminder>"},
        },
        {
            "type": "assistant",
            "message": {"role": "assistant", "content": [{"type": "thinking", "thinking": "no"}]},
        },
        {
            "type": "user",
            "message": {"role": "user", "content": [{"type": "tool_result", "content": "no"}]},
        },
        {"type": "assistant", "message": {"role": "assistant", "content": parts("A <b>race</b>.")}},
    ),
    "codex": lines(
        {
            "type": "response_item",
            "payload": {"role": "developer", "content": parts("no", "input_text")},
        },
        {
            "type": "response_item",
            "payload": {
                "role": "user",
                "content": parts("# AGENTS.md instructions for x\nno", "input_text"),
            },
        },
        {
            "type": "response_item",
            "payload": {"role": "user", "content": parts("Why?", "input_text")},
        },
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Why?"}},
        {
            "type": "response_item",
            "payload": {"role": "assistant", "content": parts("A <b>race</b>.", "output_text")},
        },
    ),
    "cursor": lines(
        {"role": "user", "message": {"content": parts("<user_query>\nWhy?\n</user_query>")}},
        {"role": "assistant", "message": {"content": parts("A <b>race</b>.")}},
    ),
    "gemini-cli": json.dumps(
        {
            "messages": [
                {
                    "type": "user",
                    "content": [{"text": "Why?"}, {"text": "<hook_context>no</hook_context>"}],
                },
                {"type": "info", "content": "no"},
                {"type": "gemini", "content": "A <b>race</b>.", "toolCalls": [{"result": "no"}]},
            ]
        },
        indent=2,
    ),
}


@pytest.mark.parametrize("app", TRANSCRIPTS)
def test_only_what_was_said_is_read_from_a_transcript(app):
    assert list(messages_in(TRANSCRIPTS[app])) == [
        ("User", "Why?"),
        ("Assistant", "A <b>race</b>."),
    ]
