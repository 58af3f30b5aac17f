"""`engram serve` with NEO4J_URI."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from engram.domain.errors import SetupError
from engram.store.database import require_supported
from tests.support.api import refused
from tests.support.model_server import embeds, fails, vector_for
from tests.support.process import ServeProcess
from tests.support.waiting import wait_until


def is_listening(process):
    sockets = psutil.Process(process.pid).net_connections()
    return any(socket.status == psutil.CONN_LISTEN for socket in sockets)


def test_a_silent_model_stalls_nothing_else_and_sigterm_drains(
    installation, use_remote_model, model_server, tmp_path
):
    use_remote_model("tiny")
    environment = {
        "NEO4J_URI": installation.neo4j.uri,
        "NEO4J_PASSWORD": installation.neo4j.password,
        "NEO4J_DATABASE": "neo4j",
        "ENGRAM_EMBEDDING_TIMEOUT": "600",
    }
    asked, released = threading.Event(), threading.Event()

    def hold(request):
        asked.set()
        released.wait()
        return embeds(vector_for("anything"))

    with ServeProcess(tmp_path / "data", **environment) as server, ThreadPoolExecutor() as threads:
        assert not (server.data_dir / "neo4j").exists()
        model_server.script(hold)
        try:
            held = threads.submit(server.owner.write, "This one waits for its vector.")
            wait_until(asked.is_set)
            server.owner.write("This one overtakes it.")
            assert server.owner.count() == 1
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: not is_listening(server.process))
        finally:
            released.set()
        assert held.result()["status"] == "ACTIVE"
        assert server.process.wait() == 0
    assert installation.cypher("MATCH (m:AgentMemory) RETURN count(m) AS n") == [{"n": 2}]


def test_a_dead_model_is_a_retryable_error_and_half_a_write_is_not_kept(
    installation, use_remote_model, model_server
):
    use_remote_model("tiny")
    with installation.serving() as owner:
        before = owner.verify()["checkpoint"]
        model_server.script(fails(503))
        with refused("MODEL_UNAVAILABLE"):
            owner.write("Lost?")
        assert (owner.count(), owner.verify()["checkpoint"]) == (0, before)
        assert owner.write("Lost?")["status"] == "ACTIVE"


def test_only_a_changed_text_needs_the_model(installation, use_remote_model, model_server):
    use_remote_model("tiny")
    with installation.serving() as owner:
        proposal = owner.write("Lock the gate.", propose=True)
        asked = len(model_server.requests)

        tagged = owner.update(owner.approve(proposal), tags=["yard"])
        assert len(model_server.requests) == asked
        owner.update(tagged, content="Lock both gates.")
        assert len(model_server.requests) == asked + 1


def test_a_store_newer_than_the_code_is_refused(installation, use_remote_model):
    use_remote_model("tiny")
    installation.cypher("CREATE (:EngramStore {id: 'store', migrations: [1, 9999]})")
    with pytest.raises(SetupError, match=r"migration 9999.*Upgrade Engram"), installation.serving():
        pass


@pytest.mark.parametrize("version", ["4.4.40", "5.26.0", "2025.12.1", "2026.07.2"])
def test_an_old_neo4j_is_refused_plainly(version):
    with pytest.raises(SetupError, match=f"version {version}, which is too old.*2026.08"):
        require_supported(version)
