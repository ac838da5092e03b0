"""What every measurement needs: programs, scratch folders, processes and the tally."""

import array
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TIME_LIMIT_S = 600
TALLY_ENTRY_SIZE = 4


@dataclass(frozen=True)
class Build:
    directory: Path

    @property
    def twohop(self) -> Path:
        return self.directory / "bin/twohop"

    def part(self, name: str) -> Path:
        return self.directory / "tests/bench" / name


def output_of(*command: object, **options: Any) -> str:
    words = [str(word) for word in command]
    return str(subprocess.check_output(words, text=True, timeout=TIME_LIMIT_S, **options))


def wait_until(condition: Callable[[], bool], pause_s: float = 0.05) -> None:
    deadline = time.monotonic() + TIME_LIMIT_S
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause_s)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On a disk, where /tmp may be in memory."""
    parent = os.environ.get("TWOHOP_BENCH_DIR", "/var/tmp")
    with tempfile.TemporaryDirectory(prefix="twohop-bench-", dir=parent) as folder:
        yield Path(folder)


@dataclass(frozen=True)
class Server:
    process: "subprocess.Popen[bytes]"
    log: Path

    def await_port(self, port: int) -> None:
        def accepts() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError(f"a server has ended:\n{self.log.read_text()}")
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(accepts, pause_s=0.001)


@contextmanager
def running(log: Path, *command: object, **options: Any) -> Iterator[Server]:
    """Runs a server in the log's folder, and stops it with all that it has started."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            start_new_session=True,
            **options,
        )
    try:
        yield Server(process, log)
    finally:
        process.terminate()
        process.wait()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


class Tally:
    """See tally.h. Leaving it checks that every message has arrived once."""

    def __init__(self, count: int) -> None:
        self.file = open(os.memfd_create("tally"), "rb")
        os.posix_fallocate(self.file.fileno(), 0, count * TALLY_ENTRY_SIZE)
        self.path = f"/proc/{os.getpid()}/fd/{self.file.fileno()}"

    def entries(self) -> "array.array[int]":
        self.file.seek(0)
        return array.array("I", self.file.read())

    def await_all(self) -> None:
        """It looks often, so until the last message is there it looks at that alone."""
        last = os.fstat(self.file.fileno()).st_size - TALLY_ENTRY_SIZE
        wait_until(lambda: any(os.pread(self.file.fileno(), TALLY_ENTRY_SIZE, last)), 0.002)
        wait_until(lambda: 0 not in self.entries(), 0.002)

    def __enter__(self) -> "Tally":
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        entries = self.entries()
        missing, doubled = entries.count(0), entries.count(0xFFFFFFFF)
        self.file.close()
        if failure is None and missing + doubled > 0:
            raise RuntimeError(f"{missing} messages did not arrive, and {doubled} arrived twice")
