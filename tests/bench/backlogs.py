"""twohop with millions of messages in its store."""

import re
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread

from comparison import FULL_LOAD
from module import Engine, Load, started, two_stages
from report import Samples, at_least, interleave, under
from rig import Build, Tally, scratch_folder, wait_until

MILLION = 1_000_000


def heap_mib(pid: int) -> float:
    """All its memory that is not a mapped file."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+) kB", status)[0]) / 1024


@dataclass(frozen=True)
class Drain:
    rate: float
    peak_heap_mib: float


def drain(engine: Engine, count: int) -> Drain:
    began = time.monotonic()
    heaps: list[float] = []
    is_drained = Event()

    def watch_heap() -> None:
        while not is_drained.wait(0.1):
            heaps.append(heap_mib(engine.server.process.pid))

    watcher = Thread(target=watch_heap, daemon=True)
    watcher.start()
    engine.drive(Load(0))
    seconds = time.monotonic() - began
    is_drained.set()
    watcher.join()
    return Drain(count / seconds, max(heaps))


def fill(build: Build, folder: Path, count: int) -> None:
    with started(build, folder, two_stages({}, {})) as engine:
        engine.drive(Load(count), left=count)
        wait_until(lambda: engine.total("completed") == count)


def start_up_ms(build: Build, folder: Path) -> float:
    with started(build, folder, two_stages({}, {})) as engine:
        return 1000 * engine.start_up_s


def drain_backlog(build: Build, folder: Path, count: int) -> Drain:
    with Tally(count) as tally:
        with started(build, folder, two_stages({}, {"tally": tally.path})) as engine:
            result = drain(engine, count)
    Samples([result.rate]).show(f"{count:,} drain at")
    return result


def backlog(build: Build) -> None:
    """A backlog of 10 million messages against 1 million"""
    with scratch_folder() as small_store, scratch_folder() as large_store:
        fill(build, small_store, MILLION)
        fill(build, large_store, 10 * MILLION)
        starts = interleave(
            {
                "start-up with 1 million": partial(start_up_ms, build, small_store),
                "start-up with 10 million": partial(start_up_ms, build, large_store),
            }
        )
        for name, samples in starts.items():
            samples.show(name, "ms")
        small_start, large_start = starts.values()
        under("start-up, large to small", large_start.median / small_start.median, 1.25)
        small = drain_backlog(build, small_store, MILLION)
        large = drain_backlog(build, large_store, 10 * MILLION)
    at_least("rate, large to small", large.rate / small.rate, 0.8)
    under("MiB of heap with 1 million", small.peak_heap_mib, 64)
    under("MiB of heap with 10 million", large.peak_heap_mib, 64)


def rate_beside(build: Build, folder: Path, waiting_count: int) -> float:
    with Tally(FULL_LOAD.count) as tally:
        with started(build, folder, two_stages({}, {"tally": tally.path})) as engine:
            return FULL_LOAD.count / engine.drive(FULL_LOAD, left=waiting_count)


def retries(build: Build) -> None:
    """A million retries wait on the second handler's own destination"""
    with scratch_folder() as clean, scratch_folder() as burdened:
        unused = Tally(1)
        habits = {"tally": unused.path, "fail_one_in": 1}
        with started(build, burdened, two_stages({}, habits, retry={"delay": "1d"})) as engine:
            engine.drive(Load(MILLION), left=MILLION)
            wait_until(lambda: engine.total("retrying") == MILLION)
        results = interleave(
            {
                "clean": partial(rate_beside, build, clean, 0),
                "beside them": partial(rate_beside, build, burdened, MILLION),
            }
        )
    for name, samples in results.items():
        samples.show(name)
    at_least("of the clean rate", results["beside them"].median / results["clean"].median, 0.85)
