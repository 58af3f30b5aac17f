"""Starts the private server, keeps it running, and stops it."""

import logging
import secrets
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from engram.domain.errors import SetupError
from engram.local_neo4j.config import LOOPBACK, Ports, render_config
from engram.local_neo4j.home import USERNAME, Home, ServerAddress, write_private
from engram.local_neo4j.java import Java, ServerProcess, relevant_tail
from engram.local_neo4j.settings import LocalNeo4jSettings

logger = logging.getLogger(__name__)

STARTED = "INFO  Started."
POLL_SECONDS = 0.1
LONGEST_RESTART_PAUSE = 30


class LocalNeo4j:
    """A Neo4j server on loopback that keeps its data in `home`.

    If the server dies, it is started again at the same address.
    """

    username = USERNAME

    def __init__(self, home: Path, settings: LocalNeo4jSettings | None = None) -> None:
        self._home = Home(home)
        self._settings = settings or LocalNeo4jSettings()
        self._stopping = threading.Event()
        self._cleanup = ExitStack()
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
            self._java = Java(self._home, self._settings)
            self._configure()
            self._password = self._ensure_password()
            process = self._launch()
            supervisor = threading.Thread(
                target=self._supervise, args=[process], name="neo4j-supervisor", daemon=True
            )
            supervisor.start()
            stack.callback(supervisor.join)
            stack.callback(self._stopping.set)
            self._cleanup = stack.pop_all()

    def stop(self) -> None:
        self._cleanup.close()

    def _configure(self) -> None:
        self._ports = Ports.free()
        write_private(self._home.config_file, render_config(self._settings, self._ports))

    def _ensure_password(self) -> str:
        file = self._home.password_file
        if not file.exists():
            draft = file.with_suffix(".new")
            write_private(draft, secrets.token_hex(16))
            self._java.run_admin(
                "dbms", "set-initial-password", f"@{draft.name}", purpose="set its password"
            )
            draft.replace(file)
        return file.read_text(encoding="utf-8").strip()

    def _launch(self) -> ServerProcess:
        process = self._java.launch_server()
        try:
            self._wait_until_started(process)
            browser_url = f"http://{LOOPBACK}:{self._ports.http}/browser/"
            self._address = ServerAddress(
                uri=f"bolt://{LOOPBACK}:{self._ports.bolt}",
                browser_url=browser_url if self._settings.browser else None,
                username=USERNAME,
                password=self._password,
                pid=process.pid,
            )
            self._home.publish(self._address)
        except BaseException:
            process.stop()
            raise
        return process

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

    def _supervise(self, process: ServerProcess) -> None:
        current: ServerProcess | None = process
        while current is not None:
            while current.exit_code is None and not self._stopping.wait(5 * POLL_SECONDS):
                pass
            current.stop()
            current = self._restart(current.exit_code)

    def _restart(self, exit_code: int | None) -> ServerProcess | None:
        pause = 1
        while not self._stopping.is_set():
            logger.warning("Neo4j stopped (exit code %s). Starting it again.", exit_code)
            try:
                return self._launch()
            except (SetupError, OSError) as error:
                if not self._stopping.is_set():
                    logger.error("%s", error)
            self._stopping.wait(pause)
            pause = min(2 * pause, LONGEST_RESTART_PAUSE)
        return None

    def _console_output(self) -> str:
        return self._home.console_log.read_text(encoding="utf-8", errors="replace")

    def _failure(self, problem: str) -> SetupError:
        return SetupError(
            f"{problem}. Its last words:\n{relevant_tail(self._console_output())}\n"
            f"The full logs are in {self._home.console_log.parent}."
        )
