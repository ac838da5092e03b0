"""Holds the JSON Schema of the descriptor to the parser, and prints each difference.

The parser is asked through `twohop check`: told of a key or a value that is nonsense, it lists
those that it takes there. every_key.yaml leads to each place, and has to use each listed key, so a
map that a new key brings is reached as well.

Usage, in a scratch folder: schema.py keys|values TWOHOP, or schema.py validate DESCRIPTOR...
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore
import yaml  # type: ignore

HERE = Path(__file__).resolve().parent
SCHEMA = json.loads((HERE / "../../bindings/cli/packaging/module.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
LARGEST_INTEGER = 2**63 - 1

Schema = dict[str, Any]
Route = tuple[str | int, ...]


@dataclass
class Place:
    """A value of a descriptor, with the part of the schema that it is held to."""

    route: Route
    value: Any
    schema: Schema

    def __str__(self) -> str:
        return ".".join(map(str, self.route)) or "the top"


def load(path: Path) -> Any:
    """Through JSON, so that keys are text and no two places share an anchor's value."""
    return json.loads(json.dumps(yaml.safe_load(path.read_text())))


def resolve(schema: Schema, value: Any) -> Schema:
    if "$ref" in schema:
        return resolve(SCHEMA["definitions"][schema["$ref"].split("/")[-1]], value)
    for branch in schema.get("allOf", schema.get("anyOf", [])):
        if VALIDATOR.evolve(schema=branch).is_valid(value):
            return resolve(branch, value)
    return schema


def walk(value: Any, schema: Schema, route: Route = ()) -> Iterator[Place]:
    schema = resolve(schema, value)
    yield Place(route, value, schema)
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from walk(item, schema.get("items", {}), (*route, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
            if inner:
                yield from walk(item, inner, (*route, key))


def check(descriptor: Any) -> str:
    Path("any.pem").write_text("CERTIFICATE-----\nPRIVATE KEY-----\n")
    Path("module.yaml").write_text(json.dumps(descriptor, indent=1))
    environment = {**os.environ, "CURVE_KEY": "0" * 40, "CIPHER_KEY": "0" * 64}
    command = [sys.argv[2], "check", "module.yaml"]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    return finished.stderr if finished.returncode != 0 else ""


def value_at(descriptor: Any, route: Route) -> Any:
    return value_at(descriptor[route[0]], route[1:]) if route else descriptor


def spoil_key(descriptor: Any, place: Place, nonsense: str) -> None:
    spoilt = value_at(descriptor, place.route)
    if "maxProperties" in place.schema:
        spoilt.clear()
    spoilt[nonsense] = None


def spoil_value(descriptor: Any, place: Place, nonsense: str) -> None:
    value_at(descriptor, place.route[:-1])[place.route[-1]] = nonsense


def ask(places: list[Place], spoil: Callable[[Any, Place, str], None]) -> Iterator[tuple[Place, str]]:
    """Gives what the parser says of nonsense at each place.

    One mistake can hide another, so only places of one name and depth are spoilt together.
    """
    rounds = defaultdict(list)
    for place in places:
        rounds[len(place.route), place.route[-1:]].append(place)
    for together in rounds.values():
        descriptor = load(HERE / "every_key.yaml")
        for number, place in enumerate(together):
            spoil(descriptor, place, f"?{number}?")
        findings = check(descriptor).splitlines()
        for number, place in enumerate(together):
            yield place, "\n".join(line for line in findings if f'"?{number}?"' in line)


def choices_in(finding: str, opening: str) -> set[str]:
    listed = re.search(rf'(?:{opening}) "\?.* Choose from: (.*)\.', finding)
    return set(listed[1].split(", ")) if listed else set()


def keys_allowed(place: Place) -> set[str]:
    """Without the keys that need one which is absent, or that would choose a second binding."""
    schema = place.schema
    if schema.get("additionalProperties") is not False:
        return set()
    needs = schema.get("dependencies", {})
    bindings = {branch["required"][0] for branch in schema.get("oneOf", [])}
    keys = {key for key in schema["properties"] if set(needs.get(key, [])) <= set(place.value)}
    return keys - (bindings - set(place.value))


def differences(place: Place, of_parser: set[str], of_schema: set[str]) -> Iterator[str]:
    yield from (f"{place}: only the parser takes {word}" for word in sorted(of_parser - of_schema))
    yield from (f"{place}: only the schema takes {word}" for word in sorted(of_schema - of_parser))


def unused_keys(schema: Any, places: list[Place]) -> Iterator[str]:
    """Those of the whole schema that no place has. A stage with no options is written bare."""
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        used = {key for place in places if place.schema is schema for key in place.value or {}}
        for key, inner in schema["properties"].items():
            if key not in used and inner.get("type") != "null":
                yield f"every_key.yaml lacks {key}, beside {', '.join(sorted(used))}"
    if isinstance(schema, (dict, list)):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from unused_keys(inner, places)


def compare_keys(places: list[Place]) -> Iterator[str]:
    yield from unused_keys(SCHEMA, places)
    maps = [place for place in places if isinstance(place.value, dict)]
    for place, finding in ask(maps, spoil_key):
        yield from differences(place, choices_in(finding, "unknown key|no stage"), keys_allowed(place))


def compare_value(place: Place, finding: str) -> Iterator[str]:
    choices = {choice for choice in place.schema.get("enum", []) if isinstance(choice, str)}
    yield from differences(place, choices_in(finding, "cannot be"), choices)

    bounds = re.search(r"number from (\d+) to (\d+)", finding)
    low, high = place.schema.get("minimum"), place.schema.get("maximum", LARGEST_INTEGER)
    yield from differences(place, {f"{bounds[1]} to {bounds[2]}"} if bounds else set(),
                           set() if low is None else {f"{low} to {high}"})

    for kind in "duration", "size":
        is_of_kind = place.schema in SCHEMA["definitions"][kind]["anyOf"][:1]
        yield from differences(place, {f"a {kind}"} if f"is not a {kind}." in finding else set(),
                               {f"a {kind}"} if is_of_kind else set())


def compare_values(places: list[Place]) -> Iterator[str]:
    scalars = [place for place in places if not isinstance(place.value, (dict, list))]
    for place, finding in ask(scalars, spoil_value):
        yield from compare_value(place, finding)


def validate(path: Path) -> Iterator[str]:
    for error in VALIDATOR.iter_errors(load(path)):
        yield f"{path}: {error.json_path}: {error.message}"


def run() -> Iterator[str]:
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    if sys.argv[1] == "validate":
        for path in sys.argv[2:]:
            yield from validate(Path(path))
        return
    descriptor = load(HERE / "every_key.yaml")
    yield from check(descriptor).splitlines()
    yield from validate(HERE / "every_key.yaml")
    compare = {"keys": compare_keys, "values": compare_values}[sys.argv[1]]
    yield from compare(list(walk(descriptor, SCHEMA)))


for difference in run():
    print(difference)
