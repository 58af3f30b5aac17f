"""The packed TypeScript client, as a program that has installed it sees it."""

import re
import socket
from pathlib import Path

from tests.support.language import finds

MANUAL = Path(__file__).parents[2] / "docs/typescript.md"


def url_of(bound):
    return f"http://127.0.0.1:{bound.getsockname()[1]}"


def test_the_client_passes_its_own_tests(run, team, model):
    fact = {"subject": "Acme", "concept": "plan", "value": "Platinum"}
    finds(model, Facts={"values": [fact]})

    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        urls = {"CLOSED_URL": url_of(closed), "SILENT_URL": url_of(silent)}
        ran = run("node", "client.test.ts", OWNER_KEY=team.owner.key, **urls)

    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_the_manuals_samples_run_and_every_program_passes_strict_tsc(run, installed):
    samples = re.findall(r"^```ts\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.M | re.S)
    (installed / "manual.ts").write_text("\n".join(samples), encoding="utf-8")

    ran, checked = run("node", "manual.ts"), run("node_modules/.bin/tsc")

    assert "reset every night" in ran.stdout, ran.stderr
    assert ran.returncode == 0, ran.stderr
    assert checked.returncode == 0, checked.stdout
