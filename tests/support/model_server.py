"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from engram.providers.language import LanguageSettings
from engram.providers.settings import EmbeddingSettings
from engram.service import warmup


@dataclass(frozen=True)
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict


SILENCE = Reply(None)
"""No answer for as long as the server runs."""


def says(content, *, finish_reason="stop", refusal=None):
    """A chat completion. Content that is not text is sent as JSON."""
    text = content if isinstance(content, str | None) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Reply({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def fails(status, *, code=None, message="It went wrong.", retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply({"error": {"message": message, "code": code}}, status, headers)


def embeds(*vectors):
    return Reply({"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]})


def embeds_all(request):
    dimensions = request.body.get("dimensions", 8)
    return embeds(*(vector_for(text, dimensions) for text in request.body["input"]))


def embeds_up_to(*, texts=100, tokens=10_000):
    """Refuses more texts as Gemini does, and more tokens as llama.cpp does, which adds two."""

    def answer(request):
        sent = request.body["input"]
        if len(sent) > texts:
            return fails(400, message=f"at most {texts} requests can be in one batch")
        if any(len(re.findall(r"\w+|\S", text)) + 2 > tokens for text in sent):
            return fails(500, message="input is too large to process")
        return embeds_all(request)

    return answer


def vector_for(text, dimensions=8):
    """The same numbers for the same text. They mean nothing, and are not of unit length."""
    random = Random(text)
    return [random.uniform(-1, 1) for _ in range(dimensions)]


class ModelServer:
    """Use as a context manager. Each request takes the next reply of the script.

    A reply may be a function of the request. Once the script has run out, embeddings come from
    `vector_for` and chat requests fail.
    """

    def __init__(self):
        self.requests = []
        self._script = deque()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        """Start afresh with these replies."""
        self.requests.clear()
        self._script = deque(replies)

    def embedding_settings(self, **overrides):
        return EmbeddingSettings(provider="openai", base_url=self.url, model="embed", **overrides)

    def language_settings(self, **overrides):
        return LanguageSettings(base_url=self.url, model="chat", **overrides)

    def _answer(self, request):
        if request.body.get("input") == [warmup.SAMPLE_TEXT]:
            return embeds_all(request)  # It comes at any time, and must not take a test's reply.
        self.requests.append(request)
        reply = self._script.popleft() if self._script else _unscripted
        if reply is SILENCE:
            self._closing.wait()
        return reply(request) if callable(reply) else reply


def _unscripted(request):
    if request.path != "/v1/embeddings":
        return fails(400, message="The script has run out.")
    return embeds_all(request)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(Request(self.path, headers, body))
        if reply is SILENCE:
            return
        payload = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        """Keep the tests' output quiet."""
