import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorization = self.headers["Authorization"]
        reply = self.server.respond(request["messages"][-1]["content"])
        if isinstance(reply, int):
            status, body = reply, {"error": {"message": f"refused {self.server.authorization}"}}
        else:
            content, finish_reason = reply if isinstance(reply, tuple) else (reply, "stop")
            message = {"role": "assistant", "content": json.dumps(content) if isinstance(content, dict) else content}
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            status, body = 200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", f"{self.server.url}/redirected")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """A chat-completions endpoint on loopback.

    `respond(last_message)` returns an HTTP status, a reply's content, or a tuple of content and finish reason.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ScriptedHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []

    def set_replies(self, *replies):
        """Send `replies` in order, and then repeat the last."""
        pending = list(replies)
        self.respond = lambda text: pending.pop(0) if len(pending) > 1 else pending[0]

    def handle_error(self, request, client_address):
        """A client that timed out or was killed has closed its connection."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ScriptedServer() as scripted:
        Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.shutdown()
