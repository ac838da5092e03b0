"""Queues and topics that sessions consume."""

from dataclasses import dataclass
from functools import partial

import servers
from comparison import Peer, peer_rate
from module import Load, Settings, started, two_stages
from report import at_least, interleave
from rig import Build, Tally, output_of, scratch_folder

SERVICE = {"service": "workload.Stage"}


@dataclass(frozen=True)
class Consumer:
    mode: str
    count: int  # Takes it a few seconds.
    settle_every: int = 0


CLIENT = "client, every 1024"
CONSUMERS = {
    "automatic": Consumer("auto", 4000),
    CLIENT: Consumer("client", 500_000, 1024),
    "client, every 128": Consumer("client", 200_000, 128),
    "duplicates ok": Consumer("dups-ok", 300_000),
    "none": Consumer("none", 500_000),
    "transacted, 1024 in each": Consumer("transacted", 500_000, 1024),
    "transacted, 1 in each": Consumer("transacted", 4000, 1),
}
RIVALS = [
    Peer(f"rabbitmq-{every}", f"RabbitMQ quorum queue, every {every}", servers.rabbitmq, 100_000)
    for every in (128, 1024)
]


def holders(copies: int) -> Settings:
    return two_stages({}, {}) | {
        "queues": {"jobs": SERVICE},
        "topics": {"news": SERVICE},
        "subscriptions": {str(copy): {"topic": "news"} for copy in range(copies)},
    }


def consumed_rate(build: Build, consumer: Consumer, copies: int = 0) -> float:
    """Deliveries a second, on a new store. With no copies they come from a queue."""
    sent_count = consumer.count // max(copies, 1)
    with (
        Tally(consumer.count) as tally,
        scratch_folder() as folder,
        started(build, folder, holders(copies)) as engine,
    ):
        order = [sent_count, consumer.mode, consumer.settle_every, copies]
        seconds = output_of(build.part("session-driver"), engine.endpoint, tally.path, *order)
        return consumer.count / float(seconds)


def sessions(build: Build) -> None:
    """One queue, consumed in each mode of acknowledgement"""
    with scratch_folder() as folder, servers.rabbitmq(folder) as port:
        results = interleave(
            {title: partial(consumed_rate, build, each) for title, each in CONSUMERS.items()}
            | {peer.title: partial(peer_rate, build, peer, port, Load(100_000)) for peer in RIVALS}
        )
    for title, samples in results.items():
        samples.show(title)
    best_rival = max(results[peer.title].median for peer in RIVALS)
    at_least("client acknowledgement, to RabbitMQ", results[CLIENT].median / best_rival, 5)


def topics(build: Build) -> None:
    """A topic, whose subscriptions one session consumes with client acknowledgement"""
    results = interleave(
        {
            f"{copies} subscription{'s' * (copies > 1)}": partial(
                consumed_rate, build, CONSUMERS[CLIENT], copies
            )
            for copies in (1, 10, 100)
        }
    )
    for title, samples in results.items():
        samples.show(title, "copies/s")
