"""Units of work with an enlisted database."""

from collections.abc import Callable
from functools import partial

import servers
from module import Load, started
from report import at_least, interleave
from rig import Build, output_of, scratch_folder

COUNT = 20_000
MOST_COMMITTERS = 8


def bare_s(build: Build, url: str, connections: int) -> float:
    return float(output_of(build.part("two-phase-loop"), url, connections, COUNT))


def enlisted_s(build: Build, url: str, workers: int) -> float:
    settings = {
        "library": str(build.part("libenlisted.so")),
        "databases": {"rows": url},
        "workers": {"min": workers, "max": workers},
        "components": {"first": {}},
    }
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        return engine.drive(Load(COUNT))


def checked_rate(url: str, trial: Callable[[], float]) -> float:
    output_of("psql", "-q", url, "-c", "create table rows (number bigint)")
    seconds = trial()
    counts = output_of("psql", "-At", url, "-c", "select count(*), count(distinct number) from rows")
    if counts.split() != [f"{COUNT}|{COUNT}"]:
        raise RuntimeError(f"the rows, and the distinct ones, are {counts}")
    output_of("psql", "-q", url, "-c", "drop table rows")
    return COUNT / seconds


def enlisted(build: Build) -> None:
    """Units that add a row, beside a bare loop of PREPARE and COMMIT PREPARED"""
    with scratch_folder() as folder, servers.postgres(folder) as port:
        url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        for workers in (4, 16):
            connections = workers + min(workers, MOST_COMMITTERS)
            print(f" {connections} connections, of which {workers} are twohop's workers'")
            trials = {
                "the bare loop": partial(bare_s, build, url, connections),
                "enlisted units": partial(enlisted_s, build, url, workers),
            }
            results = interleave(
                {title: partial(checked_rate, url, trial) for title, trial in trials.items()}
            )
            for title, samples in results.items():
                samples.show(title, "commits/s")
            bare, units = (samples.median for samples in results.values())
            at_least("to the bare loop", units / bare, 0.7)
