import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from engram.domain.errors import SetupError
from engram.local_neo4j import LocalNeo4jSettings
from engram.local_neo4j.jars import Jar, fetch_jars, pinned_jars

CONTENT = b"the bytes of a jar" * 100
JAR = Jar.parse(f"org.example:core:1.2:linux {len(CONTENT)} {hashlib.sha256(CONTENT).hexdigest()}")


class Mirror(ThreadingHTTPServer):
    """A Maven repository that gives its scripted answers, and after them the right one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.script = []
        self.paths = []


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        status, body = self.server.script.pop(0) if self.server.script else (200, CONTENT)
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror():
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def settings(mirror, tmp_path):
    url = f"http://127.0.0.1:{mirror.server_port}/maven/"
    return LocalNeo4jSettings(maven_url=url, cache_dir=tmp_path / "my cache")


def test_a_jar_is_fetched_once_from_the_mirror_with_progress(mirror, settings, capsys):
    [path] = fetch_jars([JAR], settings)
    assert path.read_bytes() == CONTENT
    assert "1.8/1.8 kB" in capsys.readouterr().err

    assert fetch_jars([JAR], settings) == [path]
    assert mirror.paths == ["/maven/org/example/core/1.2/core-1.2-linux.jar"]
    assert capsys.readouterr().err == ""


def test_servers_that_start_together_share_one_download(mirror, settings):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: fetch_jars([JAR], settings), range(4)))
    assert len(mirror.paths) == 1


@pytest.mark.parametrize("damaged", [CONTENT[:50], CONTENT.upper()], ids=["cut off", "altered"])
def test_a_damaged_jar_in_the_cache_is_fetched_again(settings, damaged):
    [path] = fetch_jars([JAR], settings)
    path.write_bytes(damaged)
    fetch_jars([JAR], settings)
    assert path.read_bytes() == CONTENT


def test_a_download_that_is_cut_off_is_tried_again(mirror, settings):
    mirror.script = [(200, CONTENT[:50])]
    [path] = fetch_jars([JAR], settings)
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize(("status", "cause"), [(200, "SHA256"), (404, "404")])
def test_a_wrong_download_is_explained_and_not_kept(mirror, settings, status, cause):
    mirror.script = [(status, CONTENT.upper())] * 3
    with pytest.raises(SetupError, match=f"(?s)core-1.2-linux.jar.*{cause}.*MAVEN_URL"):
        fetch_jars([JAR], settings)
    assert not list(settings.jar_folder.glob("*.jar"))


def test_an_unusable_cache_folder_names_its_setting(settings):
    settings.cache_dir.touch()
    with pytest.raises(SetupError, match="ENGRAM_NEO4J_CACHE_DIR"):
        fetch_jars([JAR], settings)


def test_the_browser_is_left_out_when_it_is_turned_off():
    [extra] = set(pinned_jars(browser=True)) - set(pinned_jars(browser=False))
    assert extra.artifact == "neo4j-browser"
