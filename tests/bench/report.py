"""Samples, and the lines that show them."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass

ROUNDS = 5


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Samples:
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def show(self, name: str, unit: str = "messages/s") -> None:
        spread = f"{figure(min(self.values))} to {figure(max(self.values))}"
        if len(self.values) == 1:
            spread = "one run"
        print(f"  {name:38}{figure(self.median):>10} {unit:11} ({spread})", flush=True)


def interleave(trials: Mapping[str, Callable[[], float]]) -> dict[str, Samples]:
    """Runs each trial once in every round, so that a noisy minute hits them all alike."""
    samples = {name: Samples([]) for name in trials}
    for _ in range(ROUNDS):
        for name, trial in trials.items():
            samples[name].values.append(trial())
    return samples


def _judge(what: str, value: float, target: str, is_met: bool) -> None:
    verdict = "met" if is_met else "MISSED"
    print(f"  => {what:35}{figure(value):>10} target {target}: {verdict}", flush=True)


def at_least(what: str, value: float, target: float) -> None:
    _judge(what, value, f"at least {target:g}", value >= target)


def under(what: str, value: float, target: float) -> None:
    _judge(what, value, f"under {target:g}", value < target)
