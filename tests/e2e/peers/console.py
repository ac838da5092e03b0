"""What the command may meet at an engine's address, in place of a sound console.

Usage: console.py PORT

The first part of the path chooses. Each path that is asked is printed.

/left, /right  two engines, each of which answers only while the other is asked too
/painter       has control characters in every text of its status
/muddled       answers every request with its status
/mangled       answers with a text that is not UTF-8
/endless       never stops answering
/fickle        tells its status, and drops the connection on any other request
/parrot        is no console, and says the token back
/detour        redirects to /parrot
"""
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GET_STATUS = b"\x0a\x00"
PAINT = b"\x1b[31m\xc2\x9b\nforged"
meeting = threading.Barrier(2)


def field(number: int, content: bytes) -> bytes:
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


def status(module: bytes, text: bytes) -> bytes:
    destination = field(1, b"queue." + text) + field(2, text) + field(9, text)
    return field(2, field(1, module) + b"\x10\x01" + field(6, destination))


class Console(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self, code: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(code)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        role = self.path.split("/")[1]
        mark = {"Twohop-Engine": role.ljust(16, "0")}
        print(self.path, flush=True)
        if role in ("left", "right"):
            meeting.wait()
        if role == "parrot":
            self.respond(403, self.headers["Authorization"].encode(), {})
        elif role == "detour":
            self.respond(307, b"", {"Location": "/parrot/api/admin"})
        elif role == "endless":
            self.respond(200, b"", {**mark, "Content-Length": str(1 << 40)})
            while True:
                self.wfile.write(bytes(1 << 20))
        elif role == "fickle" and not request.startswith(GET_STATUS):
            self.close_connection = True
        elif role == "painter":
            self.respond(200, status(PAINT, PAINT), mark)
        else:
            self.respond(200, status(b"probe", b"\xff" if role == "mangled" else b"plain"), mark)


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Console)
print("ready", file=sys.stderr, flush=True)
server.serve_forever()
