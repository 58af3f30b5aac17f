"""Starts the private server, keeps it running, and stops it."""

import logging
import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Self

from engram.credentials import write_secret_file
from engram.domain.errors import SetupError
from engram.local_neo4j.config import LOOPBACK
from engram.local_neo4j.home import POLL_SECONDS, USERNAME, Home, ServerAddress
from engram.local_neo4j.java import Java, ServerProcess, recording_flags, relevant_tail
from engram.local_neo4j.settings import LocalNeo4jSettings

logger = logging.getLogger(__name__)

STARTED = "INFO  Started."
PANICKED = b"The database has encountered a critical error, and needs to be restarted"
"""What it logs for each query once a write has failed, as on a full disk. Its process lives on."""
BYTES_TO_START = 10_000_000
CHECK_SECONDS = 0.5
LONGEST_RESTART_PAUSE = 30
_LOG_TAIL_BYTES = 16_000


class LocalNeo4j:
    """A Neo4j server on loopback that keeps its data in `home`.

    If the server dies or stops working, it is started again at the same address. With a
    `recording`, it leaves in that file what an ahead-of-time cache is made from.
    """

    username = USERNAME

    def __init__(
        self,
        home: Path,
        settings: LocalNeo4jSettings | None = None,
        *,
        recording: Path | None = None,
        meanwhile: Callable[[], None] | None = None,
    ) -> None:
        """`meanwhile` is called each time that Java has been launched, and before it is ready."""
        self._home = Home(home)
        self._recording, self._meanwhile = recording, meanwhile
        self._settings = settings or LocalNeo4jSettings()
        self._stopping = threading.Event()
        self._cleanup = ExitStack()
        self._process: ServerProcess | None = None
        self._address: ServerAddress | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def address(self) -> ServerAddress:
        if self._address is None:
            raise RuntimeError("The server has not been started.")
        return self._address

    @property
    def uri(self) -> str:
        return self.address.uri

    @property
    def password(self) -> str:
        return self.address.password

    @property
    def browser_url(self) -> str | None:
        return self.address.browser_url

    @property
    def pid(self) -> int:
        """The JVM's process id, which changes when the server is restarted."""
        return self.address.pid

    def start(self) -> None:
        """Return once the server accepts queries."""
        with ExitStack() as stack:
            stack.enter_context(self._home.claim())
            self._stopping.clear()
            self.java = Java(self._home, self._settings)
            stack.callback(self._stop_process)
            with nullcontext() if self._home.has_database else self._home.creating_database():
                self._launch_with_password()
            supervisor = threading.Thread(target=self._supervise, name="neo4j", daemon=True)
            supervisor.start()
            stack.callback(supervisor.join)
            stack.callback(self._stopping.set)
            self._cleanup = stack.pop_all()

    def stop(self) -> None:
        self._cleanup.close()

    def _launch_with_password(self) -> None:
        if self._home.password_file.exists():
            self._launch(self._home.read_password())
            return
        password = secrets.token_hex(16)
        self._home.forget_users()
        self.java.set_initial_password(password)
        self._launch(password)
        # Saved last, so that a start which was cut short is done afresh.
        write_secret_file(self._home.password_file, password)

    def _launch(self, password: str) -> None:
        if (free := shutil.disk_usage(self._home.path).free) < BYTES_TO_START:
            raise SetupError(
                f"Neo4j can't start with {free / 1e6:.0f} MB free. Make room on its disk."
            )
        process = self._start_process()
        ports = self.java.ports
        browser_url = f"http://{LOOPBACK}:{ports.http}/browser/"
        self._address = ServerAddress(
            uri=f"bolt://{LOOPBACK}:{ports.bolt}",
            browser_url=browser_url if self._settings.browser else None,
            username=USERNAME,
            password=password,
            pid=process.pid,
        )
        self._home.publish(self._address)

    def _start_process(self) -> ServerProcess:
        if self._recording:
            return self._start_with(*recording_flags(self._recording))
        if not (flags := self.java.aot_cache.flags):
            return self._start_with()
        try:
            return self._start_with(*flags)
        except SetupError:
            if self._stopping.is_set():
                raise
        self._stop_process()
        process = self._start_with()
        logger.warning("Java's ahead-of-time cache was damaged or didn't fit, and is not used.")
        self.java.aot_cache.discard()
        return process

    def _start_with(self, *flags: str) -> ServerProcess:
        self._process = self.java.launch_server(*flags)
        if self._meanwhile:
            self._meanwhile()
        self._wait_until_started(self._process)
        return self._process

    def _stop_process(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None

    def _wait_until_started(self, process: ServerProcess) -> None:
        # An open port proves nothing: another program may have taken it.
        deadline = time.monotonic() + self._settings.start_timeout
        while STARTED not in self._console_output():
            if process.exit_code is not None:
                raise self._failure(f"Neo4j stopped while starting (exit code {process.exit_code})")
            if time.monotonic() > deadline:
                raise self._failure(
                    f"Neo4j did not start within {self._settings.start_timeout:g} seconds. "
                    "On a slow machine, raise ENGRAM_NEO4J_START_TIMEOUT"
                )
            if self._stopping.wait(POLL_SECONDS):
                raise SetupError("Neo4j was stopped while it was starting.")

    def _supervise(self) -> None:
        pause = CHECK_SECONDS
        while not self._stopping.wait(pause):
            if self._is_working():
                continue
            logger.warning("Neo4j is not running. Starting it again.")
            self._stop_process()
            try:
                self._launch(self.password)
                pause = CHECK_SECONDS
            except (SetupError, OSError) as error:
                self._stop_process()
                if not self._stopping.is_set():
                    logger.error("%s", error)
                pause = min(2 * pause, LONGEST_RESTART_PAUSE)

    def _is_working(self) -> bool:
        if not self._process or self._process.exit_code is not None:
            return False
        with suppress(FileNotFoundError), self._home.console_log.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            return PANICKED not in log.read()
        return True

    def _console_output(self) -> str:
        return self._home.console_log.read_text(encoding="utf-8", errors="replace")

    def _failure(self, problem: str) -> SetupError:
        return SetupError(
            f"{problem}. The end of its output:\n{relevant_tail(self._console_output())}\n"
            f"The full logs are in {self._home.console_log.parent}."
        )
