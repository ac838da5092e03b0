"""A network that can be cut: it carries TCP from one port of 127.0.0.1 to another.

Usage: relay.py PORT TARGET_PORT

While the file `mute` exists it throws the target's bytes away, and prints "dropped" for them.
While the file `deaf` exists, the target gets no AMQP frame that acknowledges a message.
While the file `clogged` exists, it stops reading from a client that sends much.
While the file `allergic` exists, a connection ends where the target sends the word "poison".
It prints "got" for each basic.get.
"""
import contextlib
import os
import re
import socket
import sys
import threading
import time

ACKNOWLEDGEMENT = re.compile(rb"\x01..\0\0\0\x0d\0\x3c\0\x50.{9}\xce", re.DOTALL)
GET = re.compile(rb"\x01..\0\0..\0\x3c\0\x46", re.DOTALL)


def carry(source: socket.socket, target: socket.socket, is_from_target: bool) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            while not is_from_target and len(data) > 4096 and os.path.exists("clogged"):
                time.sleep(0.05)
            if not is_from_target and GET.match(data):
                print("got", flush=True)
            if is_from_target and b"poison" in data and os.path.exists("allergic"):
                target.sendall(data[: data.index(b"poison")])
                break
            if is_from_target and os.path.exists("mute"):
                print("dropped", flush=True)
            elif not is_from_target and os.path.exists("deaf"):
                target.sendall(ACKNOWLEDGEMENT.sub(b"", data))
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
