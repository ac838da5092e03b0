"""Runs the reference workload on twohop. Usage: bench.py BUILD_DIRECTORY"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 5
MESSAGES_BY_WINDOW = {1024: 500_000, 1: 3_000}

DESCRIPTOR = """\
module: workload
library: {library}
components:
  first: {{references: {{next: second}}}}
  second: {{style: async}}
exports:
  in: {{target: first}}
"""


def measure(build: Path, count: int, window: int) -> float:
    """Messages a second, on a new store."""
    # The build directory is on a disk, where a temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        descriptor = Path(scratch, "module.yaml")
        descriptor.write_text(DESCRIPTOR.format(library=build / "tests/bench/libworkload.so"))
        data = Path(scratch, "data")
        engine = subprocess.Popen(
            [build / "bin/twohop", "run", descriptor, "--data", data], stderr=subprocess.DEVNULL
        )
        try:
            driver = build / "tests/bench/twohop-driver"
            return count / float(subprocess.check_output([driver, data, str(count), str(window)]))
        finally:
            engine.terminate()
            engine.wait()


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    for window, count in MESSAGES_BY_WINDOW.items():
        rates = [measure(build, count, window) for _ in range(RUNS)]
        print(
            f"window {window:4}: {statistics.median(rates):9,.0f} messages/s"
            f"  ({min(rates):,.0f} to {max(rates):,.0f} in {RUNS} runs)"
        )


if __name__ == "__main__":
    main()
