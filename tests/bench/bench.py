"""Runs the benchmark, or the named cases of it. Usage: bench.py BUILD_DIRECTORY [CASE...]"""

import sys
from pathlib import Path

from backlogs import backlog, retries
from bindings import answers, http, link
from brokers import amqp, engines
from cases import blocking, calls, failures, idle, latency, others
from comparison import peers
from database import postgres, takeover
from instances import dehydrated, steps
from pipelines import pipelines
from recovery import events, failed
from report import ROUNDS
from rig import Build
from sessions import sessions, topics
from transactions import enlisted

CORE_CASES = (peers, latency, calls, failures, blocking, backlog, retries, idle, others)
FEATURE_CASES = (answers, http, link, failed, events, sessions, topics)
FLOW_CASES = (steps, dehydrated, pipelines)
SERVER_CASES = (amqp, engines, postgres, takeover, enlisted)
CASES = {case.__name__: case for case in (*CORE_CASES, *FEATURE_CASES, *FLOW_CASES, *SERVER_CASES)}


def main() -> None:
    build = Build(Path(sys.argv[1]).resolve())
    names = sys.argv[2:] or list(CASES)
    for name in set(names) - CASES.keys():
        sys.exit(f"There is no case {name}. The cases are: {', '.join(CASES)}")
    print(f"A figure with a spread is the median of {ROUNDS} interleaved runs.")
    for name in names:
        print(f"\n{name}: {CASES[name].__doc__}", flush=True)
        CASES[name](build)


if __name__ == "__main__":
    main()
