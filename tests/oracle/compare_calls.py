#!/usr/bin/env python3
"""Compare `dbgidx callers` and `dbgidx callees` with the branches that objdump shows.

Each file is a vmlinux or a module that the cache has. Every direct call or jump to the start of
another function must be listed by both commands, and they must list nothing else. A call that
boot-time patching brings in is listed where it runs, so only its callee is compared.
"""

import argparse
import json
import re
import sys
import tempfile
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from binary import Binary
from commands import output_of

NOT_A_FUNCTION = re.compile(
    r"__fentry__|__x86_return_thunk|__x86_indirect_|_mcount|e843419@|__pfx_|__cfi_|\$|.*\.cold\b"
)
BRANCH = re.compile(
    r" *([0-9a-f]+):\t(?:(?:cs|bnd|notrack|addr32) +)?(call|j\w+|bl?|b\.\w+|[ct]bn?z)\s+"
    r"(?:[^<*]*, )?([0-9a-f]+) <"
)
RELOCATION = re.compile(r"\s+[0-9a-f]+: R_\w+\s+([^\s+-]+)([+-]0x[0-9a-f]+)?$")
NAMES_PER_RUN = 4000

Place = tuple[str, int]  # a section, and the address as objdump shows it
Calls = dict[Place, tuple[str, set[str]]]  # the kind, and the names of the callee


def branches(binary: Binary, limits: list[str]) -> Iterator[tuple[Place, str, Place | str, int]]:
    """Each with its kind, its target or imported name, and the start of its own symbol."""
    tool = "aarch64-linux-gnu-objdump" if binary.is_arm64 else "x86_64-linux-gnu-objdump"
    options = ["-dr" if binary.is_module else "-d", "--no-show-raw-insn", *limits]
    lines = output_of(tool, *options, binary.path).splitlines()
    symbols = {name: (section, offset) for name, section, offset, *_ in binary.symbols()}
    section, start = "", 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("Disassembly of section "):
            section = line.split()[-1][:-1]
        elif line.endswith(">:"):
            start = int(line.split()[0], 16)
        elif line.endswith(">") or "> " in line:
            if not (found := BRANCH.match(line)):
                continue
            address, target = int(found[1], 16), int(found[3], 16)
            kind = "call" if found[2] in ("call", "bl") else "tail-call"
            goal: Place | str = (section if binary.is_module else "", target)
            if relocation := RELOCATION.match(following):
                name = relocation[1]
                addend = int(relocation[2] or "0", 16) + (0 if binary.is_arm64 else 4)
                base = (name, 0) if name in binary.sections else symbols.get(name)
                goal = (base[0], base[1] + addend) if base else name
            yield (section, address), kind, goal, start


def names_by_place(binary: Binary) -> dict[Place, set[str]]:
    names = defaultdict(set)
    for name, section, offset, *_ in binary.symbols():
        home = binary.sections[section]
        if home.is_code and offset < home.size and not name.startswith("$"):
            names[(section, offset) if binary.is_module else ("", home.address + offset)].add(name)
    return names


def expected_calls(binary: Binary, limits: list[str]) -> Calls:
    names, calls = names_by_place(binary), {}
    for place, kind, goal, start in branches(binary, limits):
        callee = {goal} if isinstance(goal, str) else names.get(goal, set())
        is_loop = kind != "call" and goal in ((place[0], start), ("", start))
        if callee and not is_loop and not any(NOT_A_FUNCTION.match(name) for name in callee):
            calls[place] = kind, callee
    return calls


def listed(args: argparse.Namespace, binary: Binary, command: str, names: set[str]) -> list[dict]:
    ordered, rows = sorted(names), []
    for first in range(0, len(ordered), NAMES_PER_RUN):
        choice = ["-m", binary.build_id if binary.is_module else "vmlinux"]
        words = [args.dbgidx, command, "--json", *choice, *ordered[first : first + NAMES_PER_RUN]]
        rows += json.loads(output_of(*words, check=False))["kernels"][0]["calls"]
    return [row for row in rows if row.get("kind", "inlined") != "inlined"]


def differences(expected: Calls, rows: list[dict]) -> list[str]:
    problems, seen, moved = [], set(), set()
    for row in rows:
        place = row["section"], int(row["address"], 16)
        kind, names = expected.get(place, ("", set()))
        if row["kind"] == kind and (row["callee_symbol"] in names or row["callee"] in names):
            seen.add(place)
        elif row["patched"]:
            moved.add((place, row["callee_symbol"]))
        elif place not in expected or row["kind"] != kind:
            problems.append(f"objdump has no such call: {row}")
    patched_in = Counter(name for _, name in moved)
    previous = ("", 0)
    for place in sorted(expected.keys() - seen):
        # The replacements of one ALTERNATIVE_2 are adjacent, and a call that both make is one row.
        is_twin = place[1] - previous[1] < 64 and expected.get(previous) == expected[place]
        previous = place
        name = next((name for name in expected[place][1] if patched_in[name]), None)
        if name:
            patched_in[name] -= 1
        elif not (is_twin and place[0] == ".altinstr_replacement"):
            problems.append(f"not listed: {place[0]} {place[1]:#x} {expected[place]}")
    return problems


def compare(args: argparse.Namespace, binary: Binary) -> bool:
    symbols = [row for row in binary.symbols() if binary.sections[row[1]].is_code]
    limits, start, end = [], 0, 1 << 64
    if args.bytes and not binary.is_module:
        text = binary.sections[".text"]
        start = text.address + min(row[2] for row in symbols if row[0] == "vfs_read")
        starts = [text.address + row[2] for row in symbols if row[1] == ".text"]
        end = min(address for address in starts if address >= start + args.bytes)
        limits = [f"--start-address={start:#x}", f"--stop-address={end:#x}"]
        symbols = [row for row in symbols if row[1] == ".text"]
        symbols = [row for row in symbols if start <= text.address + row[2] < end]
    expected = expected_calls(binary, limits)

    # Only what starts a function can be asked for. Assembly also has calls to and from labels.
    functions = {row[0] for row in binary.symbols() if row[4] == "function"}
    labels = {row[0] for row in binary.symbols()} - functions
    extents = [row for row in symbols if row[4] == "function" and row[3]]
    places, covered = sorted(expected), set()
    for _, section, offset, size, *_ in extents:
        first = offset + (0 if binary.is_module else binary.sections[section].address)
        bounds = [bisect_left(places, (section, address)) for address in (first, first + size)]
        covered.update(places[bounds[0] : bounds[1]])
    callees = {name for _, names in expected.values() for name in names} - labels
    own = {row[0].split(".cold")[0] for row in extents if not row[0].startswith("__pfx_")}
    is_good = True
    for command, names, wanted in [
        ("callers", callees | own, {at: call for at, call in expected.items() if call[1] - labels}),
        ("callees", own, {at: call for at, call in expected.items() if at in covered}),
    ]:
        rows = listed(args, binary, command, names)
        skipped = expected.keys() - wanted.keys()
        found = [(row, (row["section"], int(row["address"], 16))) for row in rows]
        rows = [row for row, at in found if start <= at[1] < end and at not in skipped]
        problems = differences(wanted, rows)
        print(f"{binary.path.name}: {command}: {len(wanted)} calls, {len(problems)} differ")
        print("".join(f"  {problem}\n" for problem in problems[:20]), end="")
        is_good &= bool(wanted) and not problems
    return is_good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--bytes", type=int, help="of a vmlinux, only this many from vfs_read on")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        results = [compare(args, Binary(path, work)) for path in args.files]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
