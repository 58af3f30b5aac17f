"""Names the product that a folder belongs to."""

import re
import subprocess
from pathlib import Path


def product_of(folder: Path) -> str | None:
    """The repository's name in its git remote, which clones and forks share, or else its folder's.

    A home folder is no project, and is where an app starts when it has none open.
    """
    if not folder.is_dir():
        return None
    remotes = _git(folder, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    if remote := min(remotes, key=lambda line: not line.startswith("remote.origin."), default=""):
        path = remote.partition(" ")[2].rstrip("/\\").removesuffix(".git").rstrip("/\\")
        return re.split(r"[/\\:]", path)[-1] or None
    # Every worktree of a repository has the same common folder.
    common = _git(folder, "rev-parse", "--git-common-dir").strip()
    root = (folder / common).resolve().parent if common else folder.resolve()
    return None if root == Path.home().resolve() else root.name or None


def _git(folder: Path, *arguments: str) -> str:
    try:
        command = ["git", *arguments]
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return ""
    return done.stdout.decode(errors="replace")
