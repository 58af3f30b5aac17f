"""The folder that holds one private server's data, configuration and password."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from engram.credentials import write_secret_file
from engram.domain.errors import SetupError
from engram.local_neo4j.config import HEADER

USERNAME = "neo4j"
DATABASE = "neo4j"
STOP_TIMEOUT = 60
POLL_SECONDS = 0.1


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
        self.address_file = self.path / "server.json"
        self.console_log = self.path / "logs" / "console.log"
        self.password_file = self.path / "password"
        self._data = self.path / "data"
        self._unfinished = self.path / "unfinished"

    @property
    def marker(self) -> str:
        """An argument that only the Java processes working on this folder carry."""
        return f"-Dengram.home={self.path}"

    @property
    def has_database(self) -> bool:
        return (self._data / "databases" / DATABASE).exists() and not self._unfinished.exists()

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Have the folder to ourselves. The system releases the lock if this process dies."""
        lock = FileLock(self.path / "engram.lock", blocking=False, thread_local=False)
        try:
            self._refuse_if_foreign()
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
            lock.release()

    @contextmanager
    def creating_database(self) -> Iterator[None]:
        """Start from nothing. The database counts as made only if the block runs to its end."""
        self._unfinished.touch()
        self.password_file.unlink(missing_ok=True)
        _remove_folder(self._data)
        yield
        self._unfinished.unlink()

    def forget_users(self) -> None:
        """Remove the system database, which holds the password and none of the graph."""
        for folder in ("databases/system", "transactions/system", "dbms"):
            _remove_folder(self._data / folder)

    def read_password(self) -> str:
        return self.password_file.read_text(encoding="utf-8").strip()

    def publish(self, address: ServerAddress) -> None:
        public = {"uri": address.uri, "browserUrl": address.browser_url, "pid": address.pid}
        write_secret_file(self.address_file, json.dumps(public))

    def is_used_by(self, process: psutil.Process) -> bool:
        # A stored pid alone wouldn't do: after a reboot it belongs to some other program.
        try:
            return self.marker in process.cmdline()
        except psutil.Error:
            return False

    def _refuse_if_foreign(self) -> None:
        if self.config_file.exists():
            foreign = not self.config_file.read_bytes().startswith(HEADER.strip().encode())
        else:
            foreign = self._data.exists()
        if foreign:
            raise SetupError(
                f"{self.path} holds a Neo4j that Engram did not set up. "
                "Choose another folder with --data-dir, or run that server and set NEO4J_URI."
            )

    def _stop_orphans(self) -> None:
        """We hold the lock, so whichever Engram started these processes is gone."""
        for process in filter(self.is_used_by, psutil.process_iter()):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + STOP_TIMEOUT
                # Not `wait`: in a container with no init, nobody collects a dead orphan.
                while self.is_used_by(process):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(POLL_SECONDS)


def has_database(home: Path) -> bool:
    return Home(home).has_database


def running_server(home: Path) -> ServerAddress | None:
    """The address and password of the server that runs in `home`, if one does."""
    folder = Home(home)
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        public = json.loads(folder.address_file.read_text(encoding="utf-8"))
        if folder.is_used_by(psutil.Process(public["pid"])):
            return ServerAddress(
                public["uri"], public["browserUrl"], USERNAME, folder.read_password(), public["pid"]
            )
    return None


def _remove_folder(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
