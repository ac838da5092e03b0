"""twohop under other loads. Each case is a function, whose docstring is its heading."""

import base64
import re
import time
from functools import partial
from pathlib import Path

from comparison import CEILING, FULL_LOAD, LONE_LOAD, ceiling_rate
from module import Load, fresh_engine, rate_of, started, two_stages
from report import ROUNDS, Samples, at_least, interleave, under
from rig import Build, Tally, scratch_folder

MIB = 1 << 20
QUICK_RETRY = {"delay": "10ms"}


def latency(build: Build) -> None:
    """From the send to the second handler, at 10,000 messages a second"""
    load = Load(35_000, rate=10_000)
    warm_up_count = 5000  # Meanwhile the pool starts its workers, and the store's file grows.
    medians = Samples([])

    def p99_ms() -> float:
        with Tally(load.count) as tally, fresh_engine(build, tally) as engine:
            engine.drive(load)
            latencies_us = sorted(tally.entries()[warm_up_count:])
        medians.values.append(latencies_us[len(latencies_us) // 2] / 1000)
        return latencies_us[len(latencies_us) * 99 // 100] / 1000

    results = interleave({"p99": p99_ms, CEILING: lambda: 1000 / ceiling_rate(build, LONE_LOAD)})
    medians.show("p50", "ms")
    results["p99"].show("p99", "ms")
    results[CEILING].show("a bare LMDB commit", "ms")
    under("p99, in bare commits", results["p99"].median / results[CEILING].median, 10)


def calls(build: Build) -> None:
    """A synchronous one-way call between components"""
    caller = {"implementation": "caller", "references": {"next": "callee"}, "concurrency": 1}
    settings = {"components": {"first": caller, "callee": {"style": "sync"}}}
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        engine.drive(Load(ROUNDS))
        timings = re.findall(r"ns per call: (\S+) (\S+)", engine.server.log.read_text())
    wired, plain = (Samples([float(text) for text in column]) for column in zip(*timings))
    wired.show("through a reference", "ns")
    plain.show("through a function pointer", "ns")
    under("in plain calls", wired.median / plain.median, 20)


def failures(build: Build) -> None:
    """1 % of the deliveries to each handler fail once"""

    def failing_rate() -> float:
        habits = {"fail_one_in": 100}
        with Tally(FULL_LOAD.count) as tally, scratch_folder() as folder:
            settings = two_stages(habits, habits | {"tally": tally.path}, retry=QUICK_RETRY)
            with started(build, folder, settings) as engine:
                return FULL_LOAD.count / engine.drive(FULL_LOAD)

    results = interleave({"clean": partial(rate_of, build, FULL_LOAD), "failing": failing_rate})
    for name, samples in results.items():
        samples.show(name)
    at_least("of the clean rate", results["failing"].median / results["clean"].median, 0.85)


def blocking(build: Build) -> None:
    """A handler that blocks for 10 ms, with 64 workers"""
    trial = partial(rate_of, build, Load(64_000), {"block_ms": 10}, workers={"max": 64})
    rates = interleave({"rate": trial})["rate"]
    rates.show("from a cold start")
    at_least("of the ideal 6,400", rates.median / 6400, 0.9)


def processor_seconds(pid: int) -> float:
    """Of a process and its children, over all their threads."""
    seconds = 0.0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        seconds += int((thread / "schedstat").read_text().split()[0]) / 1e9
        children = (thread / "children").read_text().split()
        seconds += sum(processor_seconds(int(child)) for child in children)
    return seconds


def idle(build: Build) -> None:
    """The engine and its workers for ten seconds after their work"""
    load = Load(10_000)
    workers = {"min": 4, "max": 4}
    with Tally(load.count) as tally, fresh_engine(build, tally, workers=workers) as engine:
        engine.drive(load)
        earlier = processor_seconds(engine.server.process.pid)
        time.sleep(10)
        used = processor_seconds(engine.server.process.pid) - earlier
    under("% of a core", 100 * used / 10, 0.5)


def file_rate(build: Build, count: int) -> float:
    with Tally(count) as tally, fresh_engine(build, tally) as engine:
        path = engine.data.parent / "parcels.jsonl"
        with path.open("wb") as lines:
            for number in range(count):
                body = number.to_bytes(8, "big").ljust(256, b"\0")
                lines.write(b'{"body": "%s"}\n' % base64.b64encode(body))
        began = time.monotonic()
        engine.command("send", "in", "Take", "--file", path)
        engine.drive(Load(0))
        return count / (time.monotonic() - began)


def others(build: Build) -> None:
    """Other loads"""
    crashing = {"fail_one_in": 1, "crashes": True}
    trials = {
        "64 KiB messages": partial(rate_of, build, Load(10_000, body_size=64 << 10)),
        "4 MiB messages": partial(rate_of, build, Load(150, body_size=4 * MIB)),
        "100 producers, window 1": partial(rate_of, build, Load(60_000, 1, producers=100)),
        "100 producers, window 1024": partial(rate_of, build, Load(500_000, producers=100)),
        "each crashes its worker once": partial(
            rate_of, build, Load(200), crashing, retry=QUICK_RETRY
        ),
        "twohop send --file": partial(file_rate, build, 200_000),
    }
    for name, samples in interleave(trials).items():
        samples.show(name)
