"""A loopback chat-completions endpoint that follows a script."""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = "drop the connection"


@dataclass
class Received:
    context: str
    turn: int
    body: dict
    answered: bool = False

    @property
    def text(self):
        return json.dumps(self.body["messages"], ensure_ascii=False)


class Endpoint:
    """`before(received)` may wait, or return a fault: DROP, or a status with headers and a message."""

    def __init__(self, script, before=lambda received: None):
        self.script = script
        self.before = before
        self.received = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.options = {"model": "openai/stand-in", "api_base": self.url}
        self.flags = ["--model", "openai/stand-in", "--api-base", self.url]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def of(self, context):
        return [received for received in self.received if received.context == context]

    def _answer(self, received):
        turn = self.script[received.context][received.turn]
        calls = [
            {
                "id": f"c{received.turn}_{n}",
                "type": "function",
                "function": {"name": c.name, "arguments": c.arguments},
            }
            for n, c in enumerate(turn if isinstance(turn, list) else [turn])
        ]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        return {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": received.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }

    def _handler(self):
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                # A client that a test has killed leaves half a request, or no one to answer.
                with contextlib.suppress(ValueError, ConnectionError):
                    self.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

            def answer(self, body):
                names = [tool["function"]["name"] for tool in body["tools"]]
                stage = next(name for name in names if name.startswith("submit_")).removeprefix("submit_")
                turn = sum(message["role"] == "assistant" for message in body["messages"])
                received = Received("judge" if stage == "adjudicate" else stage, turn, body)
                endpoint.received.append(received)
                fault = endpoint.before(received)
                if fault == DROP:
                    return
                status, headers, message = fault or (200, {}, None)
                received.answered = not fault
                data = json.dumps(
                    {"error": {"message": message}} if fault else endpoint._answer(received)
                ).encode()
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(data),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        return Handler
