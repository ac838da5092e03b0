"""Two-way calls over ZeroMQ, posts over HTTP, and a link between two modules."""

import base64
import re
import time
from functools import partial

from comparison import FULL_LOAD, RABBITMQ, peer_rate
from module import Load, fresh_engine, started, two_stages
from report import Samples, at_least, interleave
from rig import Build, Tally, output_of, scratch_folder

BODY = bytes(256)
POSTS = {
    "application/json": b'{"body": "%s"}' % base64.b64encode(BODY),
    "application/x-protobuf": b"\x0a\x80\x02" + BODY,
}


def answers(build: Build) -> None:
    """Two-way calls over ZeroMQ, of a handler that sends its 256 bytes back"""
    p99s_ms = {1: Samples([]), 16: Samples([])}

    def call_rate(callers: int, count: int) -> float:
        settings = {"components": {"first": {"implementation": "mirror"}}}
        with Tally(count) as tally, scratch_folder() as folder:
            with started(build, folder, settings) as engine:
                caller = build.part("twohop-caller")
                seconds = float(output_of(caller, engine.endpoint, callers, tally.path))
            p99s_ms[callers].values.append(sorted(tally.entries())[count * 99 // 100] / 1000)
        return count / seconds

    trials = {"1 caller": partial(call_rate, 1, 20_000), "16 callers": partial(call_rate, 16, 60_000)}
    for (name, rates), p99_ms in zip(interleave(trials).items(), p99s_ms.values()):
        rates.show(name, "calls/s")
        p99_ms.show(f"{name}, p99", "ms")


def post_rate(build: Build, content_type: str) -> float:
    """wrk sends one body again and again, so the status has to vouch for the count."""
    tally = Tally(1)
    settings = two_stages({}, {"tally": tally.path})
    with scratch_folder() as folder, started(build, folder, settings, serves_http=True) as engine:
        body = "".join(f"\\{byte:03}" for byte in POSTS[content_type])
        script = folder / "post.lua"
        script.write_text(f'wrk.method = "POST"\nwrk.body = "{body}"\n')
        engine.command("wait", "--ready")
        began = time.monotonic()
        options = ["-t1", "-c64", "-d3s", "-H", f"Content-Type: {content_type}", "-s", script]
        report = output_of("wrk", *options, f"{engine.url}/Take")
        engine.drive(Load(0))
        seconds = time.monotonic() - began
        count = int(re.findall(r"(\d+) requests in", report)[0])
        if "Non-2xx" in report or "errors" in report or engine.total("completed") < 2 * count:
            raise RuntimeError(f"not every post has passed both handlers:\n{report}")
    return count / seconds


def http(build: Build) -> None:
    """The reference workload as durable posts over HTTP, from wrk with 64 connections"""
    with scratch_folder() as folder, RABBITMQ.serve(folder) as port:
        results = interleave(
            {content_type: partial(post_rate, build, content_type) for content_type in POSTS}
            | {RABBITMQ.title: partial(peer_rate, build, RABBITMQ, port, FULL_LOAD)}
        )
    for name, samples in results.items():
        samples.show(name)
    for content_type in POSTS:
        lead = results[content_type].median / results[RABBITMQ.title].median
        at_least(f"{content_type.split('/')[1]}, to RabbitMQ", lead, 1)


def link_rate(build: Build, load: Load) -> float:
    with Tally(load.count) as tally, fresh_engine(build, tally) as receiver:
        settings = {
            "components": {"first": {"references": {"next": "far"}}},
            "imports": {"far": {"service": "workload.Stage", "zmq": receiver.endpoint, "export": "in"}},
        }
        with scratch_folder() as folder, started(build, folder, settings) as sender:
            began = time.monotonic()
            sender.drive(load)
            receiver.drive(Load(0))
            return load.count / (time.monotonic() - began)


def link(build: Build) -> None:
    """The reference workload behind a second module, which forwards it over a link"""
    interleave({"rate": partial(link_rate, build, Load(200_000))})["rate"].show("through both")
