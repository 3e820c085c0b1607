"""A local stand-in for an OpenAI-style server."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "Orb is red and has 40 watts."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.keys.append(self.headers["Authorization"])
        self.server.bodies.append(json.loads(body))
        self.server.asked.set()
        self.server.may_answer.wait(60)
        self.send_response(403 if b"Refused" in body else 200)
        self.end_headers()
        message = {"content": self.server.answer}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def local_endpoint(answer=ANSWER):
    """It gives `answer`, unless a record holds "Refused". Clear `may_answer` to stall it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.keys = f"http://127.0.0.1:{server.server_port}/v1", []
        server.answer, server.bodies = answer, []
        server.asked, server.may_answer = threading.Event(), threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
