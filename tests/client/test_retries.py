"""The client behind a proxy that fails as networks do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import pytest

from engram import Engram, errors
from engram.client.transport.http import Http
from engram.client.transport.pooled import BlockingHttp


def limited(seconds):
    extensions = {"code": "RATE_LIMITED", "retryAfter": seconds}
    return 429, json.dumps({"errors": [{"message": "Slow down.", "extensions": extensions}]})


BAD_GATEWAY = 502, "<h1>Bad gateway</h1>"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("engram.client.transport.http.time", Mock(sleep=taken.append))
    return taken


@pytest.fixture
def faults():
    """What befalls the next requests. A function among them runs before its answer is lost."""
    return []


@pytest.fixture(params=[BlockingHttp, Http])
def engram(request, team, faults, pauses, monkeypatch):
    """With the client's transport, and with the command line's."""
    monkeypatch.setattr(Engram, "_transport_class", lambda self: request.param)

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            fault = faults.pop(0) if faults else None
            if isinstance(fault, tuple):
                return self.answer(*fault)
            response = team.owner.post(asked["query"], **asked["variables"])
            return fault() if fault else self.answer(response.status_code, response.text)

        def answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        with Engram(f"http://127.0.0.1:{proxy.server_port}", "unused") as client:
            yield client
        proxy.shutdown()


@pytest.mark.parametrize("method", ["write", "remember"])
def test_a_write_whose_answer_was_lost_is_stored_once(engram, team, faults, method):
    # After the edit, only the idempotency key can tell that the retry is one.
    faults.append(lambda: team.owner.update(team.owner.list()[0], content="Edited meanwhile."))

    memory = getattr(engram, method)("Standup is at 09:00.")

    assert (memory.content, team.owner.count()) == ("Edited meanwhile.", 1)


def test_what_would_count_twice_is_not_repeated(engram, team, faults):
    memory = team.owner.write("Tags use semver.")
    faults.append(lambda: None)

    with pytest.raises(errors.Unreachable):
        engram.cite(memory["id"])

    assert team.owner.get(memory, "citationCount") == {"citationCount": 1}


def test_a_failure_keeps_the_results_of_the_batches_before_it(engram, faults, monkeypatch):
    monkeypatch.setattr("engram.domain.limits.BATCH", 1)
    notes = [{"content": text} for text in ("One", "Two", "Three")]
    faults += [None, limited(600), limited(600)]

    first, *rest = engram.write_many(notes)

    assert (first.content, list(map(type, rest))) == ("One", [errors.RateLimited] * 2)
    with pytest.raises(errors.RateLimited):
        engram.write_many(notes)


def test_a_rate_limit_is_waited_out_whatever_the_call(engram, team, faults, pauses):
    memory = team.owner.write("Tags use semver.")
    faults.append(limited(7))

    assert len(engram.cite(memory["id"])) == 1
    assert pauses == [7]


def test_a_long_wait_is_left_to_the_caller(engram, faults, pauses):
    faults.append(limited(600))

    with pytest.raises(errors.RateLimited) as caught:
        engram.viewer()

    assert (caught.value.retry_after, pauses) == (600, [])


def test_it_backs_off_and_then_gives_up(engram, faults, pauses):
    faults += [BAD_GATEWAY] * 5

    with pytest.raises(errors.Unreachable, match="502"):
        engram.count()

    assert pauses == [0.2, 0.4, 0.8]
    assert engram.count() == 0
