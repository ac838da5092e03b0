"""The reference workload on twohop, on its peers and on bare LMDB."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chart
import servers
from module import Load, rate_of
from report import Samples, at_least, interleave
from rig import Build, Tally, output_of, scratch_folder

CEILING = "bare LMDB, no transport or handlers"
FULL_LOAD = Load(600_000)
LONE_LOAD = Load(4000, window=1)


@dataclass(frozen=True)
class Peer:
    name: str
    title: str
    serve: Callable[[Path], AbstractContextManager[int]]
    count: int  # Takes it a few seconds at window 1024.
    syncs: bool = True


RABBITMQ = Peer("rabbitmq", "RabbitMQ quorum queues", servers.rabbitmq, 50_000)
POSTGRES = Peer("postgres", "PostgreSQL, batched SKIP LOCKED", servers.postgres, 200_000)
PEERS = [
    POSTGRES,
    Peer("redis", "Redis Streams, appendfsync always", servers.redis, 150_000),
    Peer("nats", "NATS JetStream (does not sync)", servers.nats, 60_000, syncs=False),
    RABBITMQ,
]


def ceiling_rate(build: Build, load: Load) -> float:
    with scratch_folder() as folder:
        program = build.part("lmdb-ceiling")
        return load.count / float(output_of(program, folder / "store", load.count, load.window))


def peer_rate(build: Build, peer: Peer, port: int, load: Load) -> float:
    count = min(load.count, peer.count)
    with Tally(count) as tally:
        driver = build.part("peer-driver")
        return count / float(output_of(driver, peer.name, port, count, load.window, tally.path))


def race(build: Build, ports: dict[Peer, int], load: Load) -> dict[str, Samples]:
    print(f" window {load.window}")
    results = interleave(
        {CEILING: partial(ceiling_rate, build, load), "twohop": partial(rate_of, build, load)}
        | {peer.title: partial(peer_rate, build, peer, ports[peer], load) for peer in PEERS}
    )
    for title, samples in results.items():
        samples.show(title)
    return results


def lead_over(peers: list[Peer], results: dict[str, Samples]) -> float:
    return results["twohop"].median / max(results[peer.title].median for peer in peers)


def peers(build: Build) -> None:
    """The reference workload, side by side"""
    with ExitStack() as stack:
        folders = {peer: stack.enter_context(scratch_folder()) for peer in PEERS}
        ports = {peer: stack.enter_context(peer.serve(folders[peer])) for peer in PEERS}
        full = race(build, ports, FULL_LOAD)
        at_least("to the fastest peer", lead_over(PEERS, full), 2.5)
        at_least("to RabbitMQ", lead_over([RABBITMQ], full), 10)
        lone = race(build, ports, LONE_LOAD)
        syncing = [peer for peer in PEERS if peer.syncs]
        at_least("to the fastest peer that syncs", lead_over(syncing, lone), 1)
    drawing = build.directory / "performance.svg"
    drawing.write_text(chart.draw({"Window 1024": full, "Window 1": lone}, "twohop"))
    print(f"  The chart is {drawing}")
