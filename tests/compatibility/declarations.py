"""Prints what a folder of public headers promises, one fact a line.

A later release is compatible if it prints every line that an earlier one does.
Usage: declarations.py INCLUDE_DIRECTORY [COMPILER_OPTION...]
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]


def compile_headers(*options: str) -> str:
    root = Path(sys.argv[1])
    source = "".join(f"#include <twohop/{path.name}>\n" for path in sorted(root.glob("twohop/*.h")))
    command = ["clang", "-std=c11", f"-I{root}", *sys.argv[2:], *options, "-xc", "-"]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def struct_facts(name: str, struct: Node) -> Iterator[str]:
    members = children(struct, "FieldDecl")
    for index, member in enumerate(members):
        yield f"{name}: member {index} is {member['type']['qualType']} {member['name']}"
    if members and members[0]["name"] != "size":
        yield f"{name}: cannot grow past {len(members)} members"


def enum_facts(name: str, enum: Node) -> Iterator[str]:
    value = -1
    for constant in children(enum, "EnumConstantDecl"):
        given = children(constant, "ConstantExpr")
        value = int(given[0]["value"]) if given else value + 1
        yield f"{name}: {constant['name']} is {value}"


def declaration_facts() -> Iterator[str]:
    nodes = json.loads(compile_headers("-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
    for node, following in zip(nodes, [*nodes[1:], {}]):
        name = node.get("name") or following.get("name", "")  # A typedef follows what it names.
        if not name.startswith(("hop_", "xa_", "xid_")):
            continue
        if node["kind"] == "RecordDecl":
            yield from struct_facts(name, node)
        elif node["kind"] == "EnumDecl":
            yield from enum_facts(name, node)
        else:
            yield f"{name}: is {node['type']['qualType']}"


def macro_facts() -> Iterator[str]:
    """A number has to keep its value. What any other macro stands for may change."""
    pattern = r"^#define ((?:HOP_|XA|TM)\w+\S*) ?(.*)$"
    for name, body in re.findall(pattern, compile_headers("-E", "-dM"), re.MULTILINE):
        yield f"{name}: is {body if re.fullmatch(r'[-(]*[0-9].*', body) else 'a macro'}"


print(*sorted({*declaration_facts(), *macro_facts()}), sep="\n")
