"""A network that can be cut: it carries TCP from one port of 127.0.0.1 to another.

Usage: relay.py PORT TARGET_PORT

While the file `mute` exists it throws the target's bytes away, and prints "dropped" for them.
"""
import contextlib
import os
import socket
import sys
import threading


def carry(source: socket.socket, target: socket.socket, can_be_muted: bool) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            if can_be_muted and os.path.exists("mute"):
                print("dropped", flush=True)
            else:
                target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    near, _ = listener.accept()
    with contextlib.suppress(OSError):
        far = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
        threading.Thread(target=carry, args=(near, far, False), daemon=True).start()
        threading.Thread(target=carry, args=(far, near, True), daemon=True).start()
