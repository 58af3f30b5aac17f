"""A start takes seconds, so the tests that need a running server share one."""

import signal
import subprocess
import sys

import httpx2
import neo4j
import psutil
import pytest

from engram.domain.errors import SetupError
from engram.local_neo4j import LocalNeo4j, LocalNeo4jSettings, running_server
from tests.support.waiting import wait_until

HOLD_A_SERVER = """
import pathlib, sys
from engram.local_neo4j import LocalNeo4j
with LocalNeo4j(pathlib.Path(sys.argv[1])):
    sys.stdin.read()
"""


def query(server, cypher):
    with neo4j.GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:
        return [record.value() for record in driver.execute_query(cypher).records]


def java_processes(home):
    marker = f"-Dengram.home={home}"
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if marker in (process.info["cmdline"] or ())]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("data").resolve() / "Zoë's data folder"


@pytest.fixture(scope="module")
def server(home):
    """A server whose very first start was killed while it was creating the database."""
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_A_SERVER, home], stdin=subprocess.PIPE
    ) as first:
        wait_until(lambda: any(home.glob("data/databases/neo4j/neostore*")), interval=0.01)
        [jvm] = java_processes(home)
        first.kill()
        jvm.kill()
    with LocalNeo4j(home) as server:
        yield server


def test_a_first_start_that_was_killed_is_done_afresh(server):
    assert query(server, "CREATE (n:Note {text: 'hello'}) RETURN n.text") == ["hello"]


def test_only_the_generated_password_opens_it(server, home):
    with (
        neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()
    holders = [
        file
        for file in home.rglob("*")
        if file.is_file() and server.password.encode() in file.read_bytes()
    ]
    assert holders == [home / "password"]
    assert (home / "password").stat().st_mode & 0o777 == 0o600


def test_it_listens_on_loopback_and_talks_to_nobody(server):
    sockets = psutil.Process(server.pid).net_connections("inet")
    assert {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets} == {"127.0.0.1"}
    assert len({socket.laddr.port for socket in sockets}) == 2  # Bolt and the Browser
    reporting = (
        "SHOW SETTINGS 'dbms.usage_report.enabled', 'dbms.fleet_manager.enabled', "
        "'server.fleet_discovery.enabled', 'client.allow_telemetry' YIELD value"
    )
    assert query(server, reporting) == ["false"] * 4


def test_the_browser_may_load_nothing_from_outside(server):
    page = httpx2.get(server.browser_url, trust_env=False)
    assert "Neo4j Browser" in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'self';")


def test_a_second_server_on_the_folder_is_refused_and_harms_nothing(server, home):
    with pytest.raises(SetupError, match="Another Engram is already using"):
        LocalNeo4j(home).start()
    assert running_server(home) == server.address
    assert query(server, "RETURN 1") == [1]


def test_a_killed_server_comes_back_with_its_data_despite_a_damaged_aot_cache(
    server, home, tmp_path, monkeypatch
):
    query(server, "CREATE (:Survivor {name: 'Ada'})")
    damaged = tmp_path / "damaged.aot"
    damaged.write_bytes(bytes(range(256)) * 1000)
    monkeypatch.setattr(server.java.aot_cache, "file", damaged)
    before = server.address
    psutil.Process(before.pid).kill()
    wait_until(lambda: server.pid != before.pid)
    assert query(before, "MATCH (n:Survivor) RETURN n.name") == ["Ada"]
    assert running_server(home).pid == server.pid
    assert not damaged.exists()


def test_the_server_ends_with_its_owner_and_a_lost_password_is_replaced(server, home):
    """Keep this one last of those that share the server: it stops it."""
    query(server, "CREATE (:Keepsake {name: 'Grace'})")
    server.stop()
    assert (java_processes(home), running_server(home)) == ([], None)

    (home / "password").unlink()
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_A_SERVER, home], stdin=subprocess.PIPE
    ) as owner:
        renewed = wait_until(lambda: running_server(home))
        assert renewed.password != server.password
        assert query(renewed, "MATCH (n:Keepsake) RETURN n.name") == ["Grace"]
        owner.kill()
    wait_until(lambda: not java_processes(home))


def test_an_orphan_is_stopped_and_a_failed_start_says_why(tmp_path):
    home = tmp_path.resolve()
    with subprocess.Popen(
        [sys.executable, "-c", "input()", f"-Dengram.home={home}"], stdin=subprocess.PIPE
    ) as orphan:
        for _ in range(2):  # The second start shows that the first gave the folder back.
            with pytest.raises(SetupError, match="Too small maximum heap"):
                LocalNeo4j(home, LocalNeo4jSettings(heap="1m")).start()
        assert orphan.poll() == -signal.SIGTERM


def test_a_folder_that_cannot_be_made_names_the_option(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"Can't write to .* --data-dir"):
        LocalNeo4j(tmp_path / "file" / "neo4j").start()


@pytest.mark.parametrize("name", ["conf/neo4j.conf", "data/databases/system/neostore"])
def test_somebody_elses_neo4j_folder_is_left_alone(tmp_path, name):
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text("theirs")
    with pytest.raises(SetupError, match="Engram did not set up"):
        LocalNeo4j(tmp_path).start()
    assert file.read_text() == "theirs"
