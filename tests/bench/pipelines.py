"""Documents that a receive pipeline splits."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from module import Engine, started, two_stages
from report import ROUNDS, Samples, under
from rig import Build, scratch_folder, wait_until

SMALL, LARGE = 10_000, 100_000
ROWS_IN_ALL = 300_000
CUSTOMER = "Customer of some length"


def csv_of(count: int) -> str:
    rows = (f"R-{row},{CUSTOMER},{row},12.5\n" for row in range(count))
    return "id,customer,amount,rate\n" + "".join(rows)


def xml_of(count: int) -> str:
    rest = f"<customer>{CUSTOMER}</customer><rate>12.5</rate>"
    rows = (f"<row><id>R-{row}</id><amount>{row}</amount>{rest}</row>\n" for row in range(count))
    return f"<rows>{''.join(rows)}</rows>"


def json_of(count: int) -> str:
    rest = {"customer": CUSTOMER, "rate": 12.5}
    return json.dumps([{"id": f"R-{row}", "amount": row} | rest for row in range(count)])


FORMATS: dict[str, Callable[[int], str]] = {"csv": csv_of, "xml": xml_of, "json": json_of}


def queued_count(engine: Engine) -> int:
    status = json.loads(engine.command("status", "--json"))
    if status["failed"] > 0:
        raise RuntimeError(engine.command("failed", "list"))
    depths = {each["name"]: each["depth"] for each in status["destinations"]}
    return int(depths["queue.rows"])


def processor_s(pid: int | str) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def row_costs_us(build: Build, stage: str, row_count: int) -> dict[str, float]:
    """From the send until the last row is stored, with one document at a time.

    Both sizes send the same number of rows, so starting the processes weighs the same on each.
    """
    settings = two_stages({}, {}) | {
        "workers": {"max": 1},
        "queues": {"rows": {"service": "workload.Rows"}},
        "exports": {"documents": {"target": "rows", "pipeline": [stage]}},
    }
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        document = folder / "document"
        document.write_text(FORMATS[stage](row_count))
        document_count = ROWS_IN_ALL // row_count
        began = time.monotonic()
        engine.command("send", "documents", "--file", document, "--repeat", document_count)
        wait_until(lambda: queued_count(engine) == ROWS_IN_ALL)

        pid = engine.server.process.pid
        workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        seconds = {
            "elapsed": time.monotonic() - began,
            "worker's CPU": sum(map(processor_s, workers)),
            "engine's CPU": processor_s(pid),
        }
        return {cost: value * 1e6 / ROWS_IN_ALL for cost, value in seconds.items()}


def compare_sizes(build: Build, stage: str) -> None:
    rounds = [
        {count: row_costs_us(build, stage, count) for count in (SMALL, LARGE)}
        for _ in range(ROUNDS)
    ]
    for cost in rounds[0][SMALL]:
        small, large = (Samples([each[count][cost] for each in rounds]) for count in (SMALL, LARGE))
        small.show(f"{stage}, {SMALL:,} rows, {cost}", "µs/row")
        large.show(f"{stage}, {LARGE:,} rows, {cost}", "µs/row")
        under("large to small", large.median / small.median, 1.2)


def pipelines(build: Build) -> None:
    """Documents of 10,000 and 100,000 rows, split into a queue"""
    for stage in FORMATS:
        compare_sizes(build, stage)
