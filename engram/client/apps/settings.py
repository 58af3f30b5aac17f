"""Puts Engram's MCP server and hooks into an app's settings, or takes them out."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit

from engram.client.apps.events import EVENTS, Moment
from engram.client.apps.json_document import JsonDocument, Key
from engram.client.apps.locations import App

NAME = "engram"
_TIMEOUT_SECONDS = 10
_END_TIMEOUT_SECONDS = 3  # The most that Codex allows.
_GROUPS_HOOKS = ("claude-code", "codex", "gemini-cli")


def with_server(app: App, text: str, command: Sequence[str] | None) -> str:
    """With no command, the server is removed."""
    server: dict[str, Any] = {"command": command[0], "args": list(command[1:])} if command else {}
    if app == "codex":
        return _with_toml_server(text, server)
    document, servers = JsonDocument(text), _servers_key(app)
    if server:
        kind = {} if app in ("claude-desktop", "gemini-cli") else {"type": "stdio"}
        # What the user has added, such as a timeout, stays. An older `env` may hold a key.
        kept = dict(document.get(servers, NAME) or {})
        for replaced in ("env", "url", "httpUrl", "headers", "type"):
            kept.pop(replaced, None)
        document.put(servers, NAME, value=kind | kept | server)
    elif document.get(servers, NAME) is not None:
        document.remove(servers, NAME)
    return document.text


def names_a_server(app: App, text: str) -> bool:
    """Whether Engram's entry has an address or a key, as opposed to a data folder."""
    if app == "codex":
        entry = tomlkit.parse(text).unwrap().get("mcp_servers", {}).get(NAME)
    else:
        entry = JsonDocument(text).get(_servers_key(app), NAME)
    return bool(re.search(r"--(?:url|key)\b|ENGRAM_(?:URL|KEY)|https?://", str(entry)))


def with_hooks(app: App, text: str, command: str | None, *, learn: bool) -> str:
    """With no command, the hooks are removed."""
    document = JsonDocument(text)
    if command and app == "cursor" and document.get("version") is None:
        document.put("version", value=1)
    for event, moment in EVENTS[app].items():
        own = list(_own_hooks(app, document, event))
        is_wanted = command is not None and (learn or moment is not Moment.END)
        for path in reversed(own[is_wanted:]):
            *group, _, _ = path
            is_alone = app in _GROUPS_HOOKS and len(document.get(*path[:-1])) == 1
            document.remove(*(group if is_alone else path))
        if is_wanted:
            seconds = _END_TIMEOUT_SECONDS if moment is Moment.END else _TIMEOUT_SECONDS
            timeout = seconds * 1000 if app == "gemini-cli" else seconds
            hook = {"type": "command", "command": command, "timeout": timeout}
            if own:
                document.put(*own[0], value=document.get(*own[0]) | hook)
            else:
                entry = {"hooks": [hook]} if app in _GROUPS_HOOKS else hook
                document.put("hooks", event, len(document.get("hooks", event) or ()), value=entry)
    if app == "cursor" and document.text != text and document.get() == {"version": 1}:
        document.remove("version")
    return document.text


def _servers_key(app: App) -> str:
    return "servers" if app == "vscode" else "mcpServers"


def _own_hooks(app: App, document: JsonDocument, event: str) -> Iterator[tuple[Key, ...]]:
    runs_engram = re.compile(rf"\bengram(?:\.exe)?[\"']? hook {app}\b")
    lists: list[tuple[Key, ...]] = [("hooks", event)]
    if app in _GROUPS_HOOKS:
        groups = document.get("hooks", event) or ()
        lists = [("hooks", event, at, "hooks") for at in range(len(groups))]
    for path in lists:
        for at in range(len(document.get(*path) or ())):
            if runs_engram.search(str(document.get(*path, at, "command"))):
                yield *path, at


def _with_toml_server(text: str, server: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    servers = document.get("mcp_servers", {})
    if server:
        old = servers[NAME].unwrap() if NAME in servers else {}
        kept = {key: value for key, value in old.items() if key not in ("env", "url")}
        if old != kept | server:
            table = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
            table[NAME] = kept | server
    elif NAME in servers:
        del servers[NAME]
        return tomlkit.dumps(document).removesuffix("\n\n").rstrip("\n") + "\n"
    return tomlkit.dumps(document)
