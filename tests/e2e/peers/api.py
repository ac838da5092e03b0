"""An HTTP API that misbehaves as its path says, and prints each request as a line of JSON.

Usage: api.py PORT [CERTIFICATE KEY]

/STATUS answers with that status, /hang never answers, /reset closes the connection, and /garbage,
/empty and /huge answer 200 with such a body. With -once after it, each does so only the first time
that it sees an Idempotency-Key. Anything else answers 200.
"""
import json
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BODIES = {"garbage": "<html>", "huge": " " * 200_000, "empty": ""}
GOOD = json.dumps({"note": {"text": "from the api", "colour": "red"}, "version": 3})
seen: set[tuple[str, str]] = set()
printing = threading.Lock()


class Api(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def record(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        line = {"method": self.command, "path": self.path, "body": body, "headers": headers}
        with printing:
            print(json.dumps({**line, "time_ms": int(time.monotonic() * 1000)}), flush=True)

    def choose_mishap(self) -> str:
        mishap = self.path.split("?")[0].split("/")[-1]
        use = (mishap, self.headers["Idempotency-Key"])
        is_over = mishap.endswith("-once") and use in seen
        seen.add(use)
        return "" if is_over else mishap.removesuffix("-once")

    def respond(self, status: int, body: str) -> None:
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "2")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def serve(self) -> None:
        self.record()
        mishap = self.choose_mishap()
        if mishap == "hang":
            threading.Event().wait()
        elif mishap == "reset":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
            self.close_connection = True
        elif mishap.isdigit():
            quoted = self.headers.get("Authorization", "nobody")
            self.respond(int(mishap), json.dumps({"note": {"text": f"no, {quoted}"}}))
        else:
            self.respond(200, BODIES.get(mishap, GOOD))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Api)
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("ready", file=sys.stderr, flush=True)
server.serve_forever()
