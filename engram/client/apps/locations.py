"""Where each app keeps its MCP servers and its hooks, by its own documentation."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from platformdirs import user_config_path

from engram.domain.errors import InvalidInput

App = Literal["claude-code", "claude-desktop", "codex", "cursor", "gemini-cli", "vscode"]


class Locations(NamedTuple):
    servers: Path
    hooks: Path | None = None


def of_user(app: App) -> Locations:
    home = Path.home()
    match app:
        case "claude-code":
            servers = _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
            settings = _folder("CLAUDE_CONFIG_DIR", home / ".claude") / "settings.json"
            return Locations(servers, settings)
        case "claude-desktop":
            return Locations(_of_desktop_app("Claude") / "claude_desktop_config.json")
        case "codex":
            folder = _folder("CODEX_HOME", home / ".codex")
            return Locations(folder / "config.toml", folder / "hooks.json")
        case "cursor":
            return of_project(app, home)
        case "gemini-cli":
            return of_project(app, _folder("GEMINI_CLI_HOME", home))
        case "vscode":
            servers = _of_desktop_app("Code") / "User/mcp.json"
            return Locations(servers, home / ".copilot/hooks/engram.json")


def of_project(app: App, root: Path) -> Locations:
    if app == "claude-desktop":
        raise InvalidInput("Claude Desktop has no settings for one project. Leave out --project.")
    servers, hooks = {
        "claude-code": (".mcp.json", ".claude/settings.local.json"),
        "codex": (".codex/config.toml", ".codex/hooks.json"),
        "cursor": (".cursor/mcp.json", ".cursor/hooks.json"),
        "gemini-cli": (".gemini/settings.json", ".gemini/settings.json"),
        "vscode": (".vscode/mcp.json", ".github/hooks/engram.json"),
    }[app]
    return Locations(root / servers, root / hooks)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _of_desktop_app(name: str) -> Path:
    return user_config_path(name, appauthor=False, roaming=True)
