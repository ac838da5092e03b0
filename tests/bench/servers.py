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
    port = free_port()
    (folder / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = 127.0.0.1:{port}\ndistribution.listener.interface = 127.0.0.1\n"
    )
    mapper_port = free_port()
    environment = os.environ | {
        "HOME": str(folder),
        "ERL_EPMD_PORT": str(mapper_port),
        "RABBITMQ_DIST_PORT": str(free_port()),
        "RABBITMQ_NODENAME": "bench@localhost",
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_MNESIA_BASE": str(folder / "data"),
        "RABBITMQ_LOG_BASE": str(folder / "logs"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
    }
    program = "/usr/lib/rabbitmq/bin/rabbitmq-server"
    with running(folder / "epmd.log", "epmd", "-address", "127.0.0.1", env=environment) as mapper:
        mapper.await_port(mapper_port)
        with running(folder / "log", program, env=environment) as server:
            server.await_port(port)
            yield port
