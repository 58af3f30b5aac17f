"""`engram serve` with its private Neo4j. Starts are slow, so each test tells a longer story."""

import json
import subprocess
import sys
import zipfile

import psutil
import pytest

from tests.support.faults import FaultRun
from tests.support.process import ServeProcess
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ServeProcess(tmp_path_factory.mktemp("served") / "my data") as server:
        yield server


def test_the_first_start_leaves_working_credentials_that_only_we_can_read(served):
    file = served.data_dir / "credentials.json"
    saved = json.loads(file.read_text())
    assert saved.keys() == {"url", "workspace", "ownerKey", "agentKey"}
    assert file.stat().st_mode & 0o777 == 0o600
    assert saved["url"] in served.output
    assert saved["ownerKey"] not in served.output
    assert served.owner.workspace_id == saved["workspace"]
    assert served.agent.write("Hello.")["onBehalfOf"] == {"id": served.owner.id}
    assert [served.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_a_second_server_on_the_folder_is_refused(served):
    command = [sys.executable, "-m", "engram", "serve", "--port=0", f"--data-dir={served.data_dir}"]
    second = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (second.returncode, "Another Engram is already using" in second.stderr) == (1, True)


def test_no_acknowledged_write_is_lost_to_a_kill_of_either_process(served):
    faults = FaultRun(served, clients=8)
    faults.run(kills=1)
    assert {promise: cases for promise, cases in faults.problems().items() if cases} == {}
    assert faults.approved and faults.refusal_seconds


def test_a_backup_after_a_crash_restores_memories_keys_and_chain(served, engram, tmp_path):
    """Keep this one last of those that share the server: it stops it."""
    backup, restored = tmp_path / "backups" / "my backup.zip", tmp_path / "restored"
    served.owner.write("Deploys are frozen in December.")
    secret = served.owner.write("The vault code is 4711.", sensitive=True)
    checkpoint = served.owner.verify()["checkpoint"]
    assert "Stop it first" in engram("backup", backup, "--data-dir", served.data_dir).err
    jvm = psutil.Process(served.neo4j.pid)
    jvm.suspend()  # Or it would shut down cleanly once Engram is gone.
    served.process.kill()
    served.process.wait()
    jvm.kill()
    wait_until(lambda: served.neo4j is None)

    assert engram("backup", backup, "--data-dir", served.data_dir).code == 0
    assert backup.stat().st_mode & 0o777 == 0o600
    assert list(backup.parent.iterdir()) == [backup]
    assert "exists already" in engram("backup", backup, "--data-dir", served.data_dir).err
    assert "not empty" in engram("restore", backup, "--data-dir", served.data_dir).err
    assert engram("restore", backup, "--data-dir", restored).code == 0

    with ServeProcess(restored) as server:
        assert server.credentials.owner_key == served.credentials.owner_key
        assert server.owner.recall("When can't we release?")[0] == "Deploys are frozen in December."
        assert server.owner.get(secret)["content"] == "The vault code is 4711."
        assert server.owner.verify(checkpoint=checkpoint)["intact"]
        jvm = psutil.Process(server.neo4j.pid)
        assert server.stop() == 0
        assert not jvm.is_running()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (None, "did not come from `engram backup`"),
        ({"notes.txt": "hello"}, "did not come from `engram backup`"),
        ({"engram-backup.json": '{"version": 2}'}, "newer Engram"),
        ({"engram-backup.json": '{"version": 1}', "neo4j.dump": "junk"}, "could not load the dump"),
    ],
)
def test_a_bad_backup_is_explained_and_leaves_nothing(engram, tmp_path, members, message):
    file = tmp_path / "backup.zip"
    file.write_text("not a ZIP file")
    if members:
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    refusal = engram("restore", file, "--data-dir", tmp_path / "data")

    assert (refusal.code, message in refusal.err) == (1, True)
    assert list((tmp_path / "data").iterdir()) == []


def test_a_backup_needs_a_private_database(engram, tmp_path, monkeypatch):
    command = ("backup", tmp_path / "backup.zip", "--data-dir", tmp_path)
    assert "There is no data in" in engram(*command).err
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1")
    assert "neo4j-admin" in engram(*command).err
