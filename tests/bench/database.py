"""The store in PostgreSQL."""

import json
import os
import signal
import time
from collections.abc import Callable
from functools import partial
from itertools import count

import servers
from comparison import POSTGRES, peer_rate
from module import Load, Settings, rate_of, started, two_stages
from report import at_least, interleave, under
from rig import Build, free_port, output_of, running, scratch_folder, wait_until

STORE = "twohop, on the PostgreSQL store"
TAKEOVER_LIMIT_S = 10


def new_stores(port: int) -> Callable[[], Settings]:
    """Each call gives the setting for an empty database of that server."""
    server = f"postgresql://postgres@127.0.0.1:{port}"
    numbers = count()

    def new_store() -> Settings:
        number = next(numbers)
        # The vacuum would otherwise work on the last one during later runs.
        drop = f"drop database if exists store{number - 1} with (force)" if number else ""
        output_of("psql", "-q", server, "-c", drop, "-c", f"create database store{number}")
        return {"postgres": f"{server}/store{number}"}

    return new_store


def postgres(build: Build) -> None:
    """The reference workload on the PostgreSQL store, beside the PostgreSQL peer"""
    with scratch_folder() as folder, servers.postgres(folder) as port:
        new_store = new_stores(port)

        def store_rate(load: Load) -> float:
            return rate_of(build, load, store=new_store())

        for load in (Load(POSTGRES.count), Load(4000, window=1)):
            print(f" window {load.window}")
            peer = partial(peer_rate, build, POSTGRES, port, load)
            results = interleave({STORE: partial(store_rate, load), POSTGRES.title: peer})
            for title, samples in results.items():
                samples.show(title)
            if load.window > 1:
                ratio = results[STORE].median / results[POSTGRES.title].median
                at_least("to the peer", ratio, round(1 / 3, 3))


def takeover_s(build: Build, store: Settings, fault: signal.Signals) -> float:
    """From the signal until a client that has both addresses has a message stored."""
    settings = two_stages({}, {}, store=store)
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        endpoint = f"tcp://127.0.0.1:{free_port()}"
        descriptor = json.loads((folder / "module.yaml").read_text())
        (folder / "standby.yaml").write_text(json.dumps(descriptor | {"listen": {"zmq": endpoint}}))
        run = (build.twohop, "run", "standby.yaml", "--data", "standby")
        send = (build.twohop, "send", "in", "Take", "{}", "--connect")
        with running(folder / "standby.log", *run) as standby:
            wait_until(lambda: "waits as a standby" in standby.log.read_text())
            output_of(*send, engine.endpoint, "--repeat", 20_000)
            began = time.monotonic()
            os.kill(engine.server.process.pid, fault)
            if fault != signal.SIGSTOP:
                engine.server.process.wait()
            output_of(*send, f"{engine.endpoint},{endpoint}")
            seconds = time.monotonic() - began
            engine.server.process.kill()
            return seconds


def takeover(build: Build) -> None:
    """From an engine's end until its standby has stored a client's message"""
    faults = {"stopped": signal.SIGTERM, "killed": signal.SIGKILL, "frozen": signal.SIGSTOP}
    with scratch_folder() as folder, servers.postgres(folder) as port:
        new_store = new_stores(port)

        def seconds_after(fault: signal.Signals) -> float:
            return takeover_s(build, new_store(), fault)

        results = interleave({name: partial(seconds_after, each) for name, each in faults.items()})
    for name, samples in results.items():
        samples.show(name, "s")
    under("the longest, in s", max(max(each.values) for each in results.values()), TAKEOVER_LIMIT_S)
