"""Documents that a receive pipeline splits."""

import json
import time
from collections.abc import Callable
from functools import partial

from module import Engine, started, two_stages
from report import interleave, under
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


def row_cost_us(build: Build, stage: str, row_count: int) -> float:
    """From the send until the last row is stored, with one document at a time.

    Both sizes send the same number of rows, so starting the commands weighs the same on each.
    """
    settings = two_stages({}, {}) | {
        "queues": {"rows": {"service": "workload.Rows"}},
        "exports": {"documents": {"target": "rows", "pipeline": [stage], "concurrency": 1}},
    }
    with scratch_folder() as folder, started(build, folder, settings) as engine:
        document = folder / "document"
        document.write_text(FORMATS[stage](row_count))
        began = time.monotonic()
        engine.command("send", "documents", "--file", document, "--repeat", ROWS_IN_ALL // row_count)
        wait_until(lambda: queued_count(engine) == ROWS_IN_ALL, pause_s=0.02)
        return (time.monotonic() - began) * 1e6 / ROWS_IN_ALL


def pipelines(build: Build) -> None:
    """Documents of 10,000 and 100,000 rows, split into a queue"""
    for stage in FORMATS:
        results = interleave(
            {
                f"{stage}, {count:,} rows": partial(row_cost_us, build, stage, count)
                for count in (SMALL, LARGE)
            }
        )
        for title, samples in results.items():
            samples.show(title, "µs/row")
        small, large = (samples.median for samples in results.values())
        under("large to small, for each row", large / small, 1.2)
