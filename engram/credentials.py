"""The data folder's credentials.json, which the server writes and local clients read.

A hook loads this before each prompt, so what is slow to import waits until it is needed.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple, Self

from engram.domain.errors import SetupError

FILE_NAME = "credentials.json"


def default_data_dir() -> Path:
    if chosen := os.environ.get("ENGRAM_DATA_DIR"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("engram", appauthor=False)


class Credentials(NamedTuple):
    url: str
    workspace: str
    owner_key: str
    agent_key: str
    demo_key: str | None = None

    @classmethod
    def read(cls, data_dir: Path) -> Self | None:
        file = data_dir / FILE_NAME
        if not file.exists():
            return None
        try:
            saved = json.loads(file.read_bytes())
            keys = saved["ownerKey"], saved["agentKey"], saved.get("demoKey")
            return cls(saved["url"], saved["workspace"], *keys)
        except (ValueError, KeyError, TypeError):
            raise SetupError(
                f"{file} is not JSON with url, workspace, ownerKey and agentKey. Mend it, or move "
                "it away to start with a new workspace."
            ) from None

    def write(self, data_dir: Path) -> None:
        saved = {
            "url": self.url,
            "workspace": self.workspace,
            "ownerKey": self.owner_key,
            "agentKey": self.agent_key,
        } | ({"demoKey": self.demo_key} if self.demo_key else {})
        write_secret_file(data_dir / FILE_NAME, json.dumps(saved, indent=2) + "\n")


def write_secret_file(file: Path, text: str) -> None:
    """Replace `file` in one step, with a file that only its owner can read."""
    import tempfile

    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)
