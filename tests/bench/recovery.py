"""twohop with a million failed events, and with monitoring events."""

import base64
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Event, Thread

from backlogs import MILLION
from comparison import FULL_LOAD
from module import Engine, Load, Settings, started, two_stages
from report import Samples, at_least, interleave, under
from rig import Build, Tally, scratch_folder, wait_until

Disturbance = Callable[[Engine], AbstractContextManager[None]]

# What a batch has resubmitted is on a destination too, so the driver cannot wait for none.
LEFT_BEHIND = 1024
ONE_AT_A_TIME = Load(3000, window=1)
SEARCH = ("failed", "list", "--where", "payload.body = 'absent'", "--json")
NEW_BODY = base64.b64encode(bytes(FULL_LOAD.body_size)).decode()
SPARE_TALLY = Tally(1)  # For a stage that has to open, and that nothing passes.


def with_broken(settings: Settings) -> Settings:
    """Adds a component that fails every message for good, resubmitted ones too."""
    settings["components"]["broken"] = {
        "implementation": "second",
        "style": "async",
        "retry": {"max_failed_deliveries": 1},
        "properties": {"tally": SPARE_TALLY.path, "fail_one_in": 1},
    }
    return settings


def fail_up_to_a_million(build: Build, folder: Path) -> None:
    settings = with_broken(two_stages({}, {"tally": SPARE_TALLY.path}))
    settings["components"]["first"]["references"]["next"] = "broken"
    with started(build, folder, settings) as engine:
        engine.drive(Load(MILLION - json.loads(engine.command("status", "--json"))["failed"]))


def milliseconds_of(engine: Engine, *words: object) -> float:
    began = time.monotonic()
    engine.command(*words)
    return 1000 * (time.monotonic() - began)


def time_commands(engine: Engine) -> None:
    group = json.loads(engine.command("failed", "groups", "--json"))
    assert group["count"] == MILLION
    page = ("failed", "list", "--limit", 100)
    times = interleave(
        {
            "a page of the list": partial(milliseconds_of, engine, *page),
            "a page of a group": partial(milliseconds_of, engine, *page, "--group", group["id"]),
            "the groups": partial(milliseconds_of, engine, "failed", "groups"),
        }
    )
    for name, samples in times.items():
        samples.show(name, "ms")
        under(f"ms for {name}", samples.median, 200)
    Samples([milliseconds_of(engine, *SEARCH) / 1000]).show("a search of every payload", "s")


@contextmanager
def searching(engine: Engine) -> Iterator[None]:
    """Searches over and over."""
    command = [str(word) for word in (engine.build.twohop, *SEARCH, "--data", engine.data)]
    is_over = Event()

    def search() -> None:
        while not is_over.is_set():
            with subprocess.Popen(command) as process:
                while process.poll() is None and not is_over.wait(0.01):
                    pass
                process.terminate()

    searcher = Thread(target=search)
    searcher.start()
    yield
    is_over.set()
    searcher.join()


@contextmanager
def batch_of(action: tuple[str, ...], engine: Engine) -> Iterator[None]:
    """Cancelling fails if the batch has ended before the load did."""
    batch = json.loads(engine.command("failed", *action, "--all", "--detach", "--json"))
    yield
    engine.command("batches", "cancel", batch["batch"])


def rate_beside(build: Build, folder: Path, load: Load, disturbance: Disturbance) -> float:
    fail_up_to_a_million(build, folder)
    with Tally(load.count) as tally:
        with started(build, folder, with_broken(two_stages({}, {"tally": tally.path}))) as engine:
            with disturbance(engine):
                seconds = engine.drive(load, left=LEFT_BEHIND)
            wait_until(lambda: engine.total("depth") == 0)
    return load.count / seconds


def compare_traffic(build: Build, folder: Path, load: Load) -> None:
    disturbances: dict[str, Disturbance] = {
        "alone": lambda engine: nullcontext(),
        "beside a search": searching,
        "beside an edit of all": partial(batch_of, ("edit", "--set", f"body={NEW_BODY}")),
        "beside a resubmit of all": partial(batch_of, ("resubmit",)),
        "beside a discard of all": partial(batch_of, ("discard",)),
    }
    trial = partial(rate_beside, build, folder, load)
    results = interleave({name: partial(trial, each) for name, each in disturbances.items()})
    for name, samples in results.items():
        samples.show(f"window {load.window}, {name}")
    alone = results.pop("alone")
    for name, samples in results.items():
        at_least(name, samples.median / alone.median, 0.5)


def failed(build: Build) -> None:
    """A million open failed events: looking at them, and other traffic beside work on them"""
    with scratch_folder() as folder:
        fail_up_to_a_million(build, folder)
        settings = with_broken(two_stages({}, {"tally": SPARE_TALLY.path}))
        with started(build, folder, settings) as engine:
            time_commands(engine)
        compare_traffic(build, folder, Load(FULL_LOAD.count // 2))
        compare_traffic(build, folder, ONE_AT_A_TIME)


def rate_with_events(build: Build, levels: Settings) -> float:
    load = Load(FULL_LOAD.count // 4)
    with Tally(load.count) as tally, scratch_folder() as folder:
        settings = two_stages({}, {"tally": tally.path})
        for component in settings["components"].values():
            component["events"] = levels
        with started(build, folder, settings) as engine:
            return load.count / engine.drive(load)


def events(build: Build) -> None:
    """The reference workload with monitoring events on both components"""
    choices: dict[str, Settings] = {
        "none": {},
        "failure: full": {"failure": "full"},
        "entry and exit: digest": {"entry": "digest", "exit": "digest"},
        "entry and exit: full": {"entry": "full", "exit": "full"},
    }
    trials = {name: partial(rate_with_events, build, levels) for name, levels in choices.items()}
    for name, samples in interleave(trials).items():
        samples.show(name)
