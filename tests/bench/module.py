"""The workload's module on a real engine."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig import Build, Server, Tally, free_port, output_of, running, scratch_folder

Settings = dict[str, Any]


@dataclass(frozen=True)
class Load:
    count: int
    window: int = 1024
    body_size: int = 256
    producers: int = 1
    rate: int = 0
    keys: int = 0


@dataclass(frozen=True)
class Engine:
    build: Build
    server: Server
    data: Path
    endpoint: str
    url: str
    start_up_s: float

    def command(self, *words: object) -> str:
        return output_of(self.build.twohop, *words, "--data", self.data)

    def total(self, field: str) -> int:
        """A field of the status, summed over the destinations."""
        status = json.loads(self.command("status", "--json"))
        return sum(destination.get(field, 0) for destination in status["destinations"])

    def drive(self, load: Load, left: int = 0) -> float:
        """Sends the load. Returns the seconds until no more than `left` messages are left."""
        numbers = [load.count, load.window, load.body_size, load.producers, load.rate, load.keys]
        driver = self.build.part("twohop-driver")
        return float(output_of(driver, self.data, self.endpoint, *numbers, left))


def two_stages(first: Settings, second: Settings, **module: Any) -> Settings:
    """The reference module, whose stages have these Habits (workload.proto)."""
    return module | {
        "components": {
            "first": {"references": {"next": "second"}, "properties": first},
            "second": {"style": "async", "properties": second},
        }
    }


@contextmanager
def started(
    build: Build, folder: Path, settings: Settings, serves_http: bool = False
) -> Iterator[Engine]:
    """Runs a module whose export leads to component `first`, on the data in `folder`."""
    port = free_port()
    endpoint = f"tcp://127.0.0.1:{port}"
    address = f"127.0.0.1:{free_port()}"
    descriptor = settings | {
        "module": "workload",
        "library": settings.get("library", str(build.part("libworkload.so"))),
        "listen": {"zmq": endpoint} | ({"http": address} if serves_http else {}),
        "exports": settings.get("exports", {})
        | {"in": {"target": "first"} | ({"http": "/in"} if serves_http else {})},
    }
    (folder / "module.yaml").write_text(json.dumps(descriptor))
    began = time.monotonic()
    with running(folder / "log", build.twohop, "run", "module.yaml", "--data", "data") as server:
        server.await_port(port)
        start_up_s = time.monotonic() - began
        yield Engine(build, server, folder / "data", endpoint, f"http://{address}/in", start_up_s)


@contextmanager
def fresh_engine(
    build: Build, tally: Tally, habits: Settings | None = None, **module: Any
) -> Iterator[Engine]:
    """The reference module on a new store. `habits` are those of the second stage."""
    settings = two_stages({}, {"tally": tally.path} | (habits or {}), **module)
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        yield engine


def rate_of(build: Build, load: Load, habits: Settings | None = None, **module: Any) -> float:
    """Messages a second, on a new store."""
    with Tally(load.count) as tally, fresh_engine(build, tally, habits, **module) as engine:
        return load.count / engine.drive(load)
