"""Exports that read a RabbitMQ quorum queue."""

import time
from contextlib import ExitStack
from functools import partial

import servers
from module import Settings, started
from report import at_least, interleave
from rig import Build, Tally, output_of, scratch_folder

FULL_COUNT = 150_000
BLOCK_MS = 20
WORKERS = 8
COUNT_PER_ENGINE = 2000
WINDOW = 1024


def run_step(build: Build, step: str, port: int, count: int, tally: Tally) -> float:
    return float(output_of(build.part("peer-driver"), step, port, count, WINDOW, tally.path))


def bare_rate(build: Build, port: int) -> float:
    with Tally(FULL_COUNT) as tally:
        run_step(build, "rabbitmq-fill", port, FULL_COUNT, tally)
        return FULL_COUNT / run_step(build, "rabbitmq-drain", port, FULL_COUNT, tally)


def reader(port: int, habits: Settings, **module: Settings) -> Settings:
    amqp = {"url": f"amqp://twohop:open-sesame@127.0.0.1:{port}", "queue": "a"}
    return module | {
        "components": {"first": {"implementation": "second", "properties": habits}},
        "exports": {"queue": {"target": "first", "amqp": amqp}},
    }


def drained_rate(
    build: Build, port: int, count: int, engine_count: int, habits: Settings, **module: Settings
) -> float:
    """From the order to resume until the last handler has run. Each engine has its own store."""
    with Tally(count) as tally, ExitStack() as stack:
        settings = reader(port, habits | {"tally": tally.path}, **module)
        run_step(build, "rabbitmq-fill", port, 0, tally)
        engines = [
            stack.enter_context(started(build, stack.enter_context(scratch_folder()), settings))
            for _ in range(engine_count)
        ]
        for engine in engines:
            engine.command("pause", "export.queue")
        run_step(build, "rabbitmq-fill", port, count, tally)
        began = time.monotonic()
        for engine in engines:
            engine.command("resume", "export.queue")
        tally.await_all()
        seconds = time.monotonic() - began
    return count / seconds


def amqp(build: Build) -> None:
    """An export drains a full quorum queue"""
    bare, export = "a bare consumer that only acknowledges", "an export, with a handler"
    with scratch_folder() as folder, servers.rabbitmq(folder) as port:
        results = interleave(
            {
                bare: partial(bare_rate, build, port),
                export: partial(drained_rate, build, port, FULL_COUNT, 1, {}),
            }
        )
    for title, samples in results.items():
        samples.show(title)
    at_least("the export, to the bare consumer", results[export].median / results[bare].median, 0.8)


def engines(build: Build) -> None:
    """Engines compete on one queue, each with 8 workers whose handlers block for 20 ms"""
    pool = {"min": WORKERS, "max": WORKERS}
    with scratch_folder() as folder, servers.rabbitmq(folder) as port:
        results = interleave(
            {
                title: partial(
                    drained_rate,
                    *(build, port, count * COUNT_PER_ENGINE, count, {"block_ms": BLOCK_MS}),
                    workers=pool,
                )
                for title, count in (("one engine", 1), ("three engines", 3))
            }
        )
    for title, samples in results.items():
        samples.show(title)
    one, three = (samples.median for samples in results.values())
    at_least("three engines, to one", three / one, 2.7)
