"""The peers' servers, each on a free port of loopback, with its data in a given folder."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rig import free_port, output_of, running, wait_until


@contextmanager
def postgres(folder: Path) -> Iterator[int]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    account: dict[str, Any] = {}
    if os.geteuid() == 0:  # PostgreSQL refuses root.
        account = {"user": "nobody", "group": "nogroup"}
        shutil.chown(folder, **account)
    output_of(programs / "initdb", "-A", "trust", "-U", "postgres", "data", cwd=folder, **account)

    port = free_port()
    options = ["-D", "data", "-p", port, "-h", "127.0.0.1", "-k", "", "-c", "shared_buffers=1GB"]
    options += ["-c", "max_prepared_transactions=200"]
    probe = [str(programs / "pg_isready"), "-qh", "127.0.0.1", "-p", str(port)]
    with running(folder / "log", programs / "postgres", *options, **account) as server:
        server.await_port(port)
        wait_until(lambda: subprocess.call(probe) == 0)
        yield port


@contextmanager
def redis(folder: Path) -> Iterator[int]:
    port = free_port()
    address = ["--bind", "127.0.0.1", "--port", port]
    durability = ["--save", "", "--appendonly", "yes", "--appendfsync", "always"]
    no_rewrite = ["--auto-aof-rewrite-percentage", 0]
    with running(folder / "log", "redis-server", *address, *durability, *no_rewrite) as server:
        server.await_port(port)
        yield port


@contextmanager
def nats(folder: Path) -> Iterator[int]:
    port = free_port()
    options = ["-a", "127.0.0.1", "-p", port, "-js", "-sd", folder]
    with running(folder / "log", "/usr/sbin/nats-server", *options) as server:
        server.await_port(port)
        yield port


@contextmanager
def rabbitmq(folder: Path) -> Iterator[int]:
    port, *others = (free_port() for _ in range(4))
    script = Path(__file__).resolve().parent.parent / "support/broker"
    with running(folder / "log", script, folder, "run", port, *others) as server:
        server.await_port(port)
        yield port
