"""A loopback provider. A script decides what the model does; a subclass says it in one provider's format.

The rules that the subclasses enforce come from the providers' documentation. None was seen on a real service.
"""

import hashlib
import json
import socket
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

KEY = "dummy-key-7f3a9c"


@dataclass
class Asked:
    """A request, with the provider's format taken off."""

    model: str
    system: str
    tools: dict
    """Each tool's schema, by name."""
    turns: int = 0
    """How many turns the model has had."""
    said: list = field(default_factory=list)
    results: list = field(default_factory=list)
    images: list = field(default_factory=list)


@dataclass
class Turn:
    """`calls` are pairs of name and arguments. Arguments that are a string are sent as they stand."""

    text: str = ""
    calls: Sequence = ()
    stop: str = "done"
    thinks: bool = True
    usage: tuple | None = None
    """Fresh, cache-read and output tokens, if they are not to be estimated. Empty for no report at all."""


@dataclass
class Raw:
    """Any HTTP response. Status 0 drops the connection."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class RefusedError(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise RefusedError(message, status)


def tokens(value):
    return len(json.dumps(value)) // 4


def sign(*values):
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def in_order(*answers):
    """A script that gives each answer once, and the last one from then on."""
    left = list(answers)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class Provider:
    model: str
    """The name that a user would give."""
    key_variable: str
    prefix = ""

    def __init__(self, script):
        self.script = script
        self.bodies, self.paths, self.headers, self.asked, self.refusals = [], [], [], [], []
        self.connections = set()
        self.numbers = count(1)
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.provider = self
        self.url = f"http://127.0.0.1:{self.http.server_port}{self.prefix}"

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()

    def read(self, path, headers, body):
        """The request as `Asked`, or `RefusedError` where the provider would refuse it."""
        raise NotImplementedError

    def write(self, turn, body):
        raise NotImplementedError

    def error(self, status, message):
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}

    def counts(self, turn, body):
        return (tokens(body), 0, tokens([turn.text, turn.calls])) if turn.usage is None else turn.usage

    def respond(self, path, headers, body):
        self.paths.append(path)
        self.headers.append(headers)
        self.bodies.append(body)
        try:
            asked = self.read(path, headers, body)
        except RefusedError as refusal:
            self.refusals.append(str(refusal))
            return Raw(refusal.status, self.error(refusal.status, str(refusal)))
        self.asked.append(asked)
        answer = self.script(asked)
        if isinstance(answer, RefusedError):
            return Raw(answer.status, self.error(answer.status, str(answer)))
        return answer if isinstance(answer, Raw) else Raw(200, self.write(answer, body))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.provider.connections.add(self)
        try:
            super().handle()
        except ConnectionError:
            pass  # The client gave up, which some tests ask of it.
        finally:
            self.server.provider.connections.discard(self)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        answer = self.server.provider.respond(self.path, self.headers, body)
        if not answer.status:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        page = isinstance(answer.body, str)
        data = (answer.body if page else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        kind = "text/html" if page else "application/json"
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST  # noqa: N815 - the base class's naming

    def log_message(self, *_):
        pass
