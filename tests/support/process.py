"""`engram serve` as a process of its own."""

import os
import subprocess
import sys

import httpx2

from engram.credentials import Credentials
from engram.local_neo4j import running_server
from tests.support.api import Api
from tests.support.waiting import wait_until


class ServeProcess:
    """Use as a context manager. Once it has ended, `start` brings it back on the same port."""

    def __init__(self, data_dir, *flags, until="Try this", **environment):
        self.data_dir, self._flags, self._until = data_dir, flags, until
        self._environment = os.environ | {"PYTHONUNBUFFERED": "1"} | environment
        self._log = data_dir.with_name(f"{data_dir.name}.log")
        self._port = 0

    def __enter__(self):
        self.start()
        self.http = httpx2.Client(base_url=self.credentials.url, timeout=120, trust_env=False)
        self.owner = Api(self.http, self.credentials.owner_key)
        self.agent = Api(self.http, self.credentials.agent_key)
        return self

    def __exit__(self, *exception):
        self.http.close()
        self.stop()

    @property
    def output(self):
        return self._log.read_text()

    @property
    def neo4j(self):
        return running_server(self.data_dir / "neo4j")

    def start(self):
        options = ["--data-dir", self.data_dir, "--port", str(self._port), *self._flags]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "engram", "serve", *options],
                env=self._environment,
                stdout=log,
                stderr=log,
            )
        wait_until(lambda: self._until in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.credentials = Credentials.read(self.data_dir)
        self._port = httpx2.URL(self.credentials.url).port

    def stop(self):
        self.process.terminate()
        return self.process.wait()
