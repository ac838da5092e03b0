"""Instances: their steps, and a million of them at rest."""

from functools import partial
from pathlib import Path

from backlogs import MILLION, heap_mib
from comparison import FULL_LOAD, RABBITMQ, peer_rate
from module import Load, Settings, started
from report import Samples, at_least, interleave, under
from rig import Build, Tally, scratch_folder

MANY_KEYS = Load(300_000, keys=10_000)
ONE_KEY = Load(4000, keys=1)


def stepper(tally: Tally, **habits: int) -> Settings:
    """Each message is one step, which changes the state of its key's instance."""
    component = {
        "implementation": "stepper",
        "key": "key",
        "instance": {"starts": ["Take"]},
        "properties": {"tally": tally.path} | habits,
    }
    return {"components": {"first": component}}


def step_rate(build: Build, load: Load) -> float:
    with Tally(load.count) as tally, scratch_folder() as folder:
        with started(build, folder, stepper(tally)) as engine:
            return load.count / engine.drive(load)


def step_rate_beside_blocked_key(build: Build) -> float:
    with Tally(MANY_KEYS.count) as tally, scratch_folder() as folder:
        with started(build, folder, stepper(tally, rejected_key=ONE_KEY.keys)) as engine:
            engine.drive(Load(MILLION + 1, keys=ONE_KEY.keys), left=MILLION)
            return MANY_KEYS.count / engine.drive(MANY_KEYS, left=MILLION)


def steps(build: Build) -> None:
    """Steps of instances, beside the reference workload on RabbitMQ"""
    with scratch_folder() as folder, RABBITMQ.serve(folder) as port:
        results = interleave(
            {
                RABBITMQ.title: partial(peer_rate, build, RABBITMQ, port, FULL_LOAD),
                "10,000 keys": partial(step_rate, build, MANY_KEYS),
                "the same, a million behind another": partial(step_rate_beside_blocked_key, build),
                "a single key": partial(step_rate, build, ONE_KEY),
            }
        )
    for title, samples in results.items():
        samples.show(title, "a second")
    rabbitmq, many, beside_blocked, _ = (samples.median for samples in results.values())
    at_least("10,000 keys to RabbitMQ", many / rabbitmq, 2)
    at_least("beside a blocked key, to without", beside_blocked / many, 0.8)


def start_up_ms(build: Build, folder: Path, tally: Tally) -> float:
    with started(build, folder, stepper(tally)) as engine:
        return 1000 * engine.start_up_s


def dehydrated(build: Build) -> None:
    """A million dehydrated instances against none"""
    with Tally(MILLION) as tally, scratch_folder() as empty, scratch_folder() as full:
        start_up_ms(build, empty, tally)
        with started(build, full, stepper(tally)) as engine:
            seconds = engine.drive(Load(MILLION, keys=MILLION))
            if engine.total("instances") != MILLION:
                raise RuntimeError(engine.command("status"))
            heap = heap_mib(engine.server.process.pid)
        Samples([MILLION / seconds]).show("started", "a second")
        starts = interleave(
            {
                "start-up with none": partial(start_up_ms, build, empty, tally),
                "start-up with a million": partial(start_up_ms, build, full, tally),
            }
        )
    for title, samples in starts.items():
        samples.show(title, "ms")
    none, million = (samples.median for samples in starts.values())
    under("start-up, a million to none", million / none, 1.25)
    under("MiB of heap, having started them", heap, 64)
