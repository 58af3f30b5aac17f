"""The folder that holds one private server's data, configuration and password."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from engram.domain.errors import SetupError

USERNAME = "neo4j"
DATABASE = "neo4j"
STOP_TIMEOUT = 60


@dataclass(frozen=True)
class ServerAddress:
    """How to reach a running private server."""

    uri: str
    browser_url: str | None
    username: str
    password: str = field(repr=False)
    pid: int


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.config_file = self.path / "conf" / "neo4j.conf"
        self.password_file = self.path / "password"
        self.address_file = self.path / "server.json"
        self.console_log = self.path / "logs" / "console.log"
        self.data = self.path / "data"

    @property
    def marker(self) -> str:
        """An argument that only the Java processes working on this folder carry."""
        return f"-Dengram.home={self.path}"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Have the folder to ourselves. The system releases the lock if this process dies."""
        lock = FileLock(self.path / "engram.lock", blocking=False, thread_local=False)
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.config_file.parent.mkdir(exist_ok=True)
            self.console_log.parent.mkdir(exist_ok=True)
            lock.acquire()
        except Timeout:
            raise SetupError(
                f"Another Engram is already using {self.path}. "
                "Stop it first, or choose another folder with --data-dir."
            ) from None
        except OSError as error:
            raise SetupError(
                f"Can't write to {self.path}: {error}. Choose another folder with --data-dir."
            ) from error
        try:
            self._stop_orphans()
            yield
        finally:
            self.address_file.unlink(missing_ok=True)
            lock.release()

    def publish(self, address: ServerAddress) -> None:
        public = {"uri": address.uri, "browserUrl": address.browser_url, "pid": address.pid}
        write_private(self.address_file, json.dumps(public))

    def _stop_orphans(self) -> None:
        # We hold the lock, so whichever Engram started these is gone. A stored pid wouldn't do:
        # after a reboot it belongs to some other program.
        for process in psutil.process_iter(["cmdline"]):
            if self.marker in (process.info["cmdline"] or ()):
                stop_process(process)


def running_server(home: Path) -> ServerAddress | None:
    """The address and password of the server that runs in `home`, if one does."""
    folder = Home(home)
    try:
        public = json.loads(folder.address_file.read_text(encoding="utf-8"))
        if folder.marker not in psutil.Process(public["pid"]).cmdline():
            return None
        password = folder.password_file.read_text(encoding="utf-8").strip()
    except (FileNotFoundError, psutil.Error):
        return None
    return ServerAddress(public["uri"], public["browserUrl"], USERNAME, password, public["pid"])


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, with one that only its owner can read."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    Path(draft).replace(path)


def stop_process(process: psutil.Process) -> None:
    try:
        process.terminate()
        process.wait(STOP_TIMEOUT)
    except psutil.TimeoutExpired:
        process.kill()
    except psutil.NoSuchProcess:
        pass
