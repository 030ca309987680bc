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
from typing import NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from binary import Binary
from commands import output_of

NOT_A_FUNCTION = re.compile(
    r"__fentry__|__x86_return_thunk|__x86_indirect_|_mcount|e843419@|__pfx_|__cfi_|\$|.*\.cold\b"
    r"|_savegpr|_restgpr|__s390_indirect_jump"
)


class Syntax(NamedTuple):
    calls: str  # mnemonics, as regular expressions
    jumps: str
    addend: int = 0  # from a relocation's target to the branch's


SYNTAX = {
    "X86-64": Syntax("call", r"j\w+", 4),
    "AArch64": Syntax("bl", r"b|b\.\w+|[ct]bn?z"),
    "S/390": Syntax("brasl?", r"j(?!g?nop)\w*|cl?g?[ri]j\w*|brctg?", -2),
    "PowerPC64": Syntax(r"b(?:eq|ne|lt|le|gt|ge)?l[+-]?", r"b(?!cl)\w*[+-]?"),
    "RISC-V": Syntax("jalr?", r"jr?|b(?:eq|ne|lt|le|gt|ge)[uz]?"),
}
RELOCATION = re.compile(
    r"\s+[0-9a-f]+: R_(?!RISCV_(?:RELAX|ALIGN))\w+\s+([^\s+-]+)([+-]0x[0-9a-f]+)?$"
)
LABEL = re.compile(r"(__[a-z]+_)?(\$|\.L)")  # a part that is linked apart has a prefix
NAMES_PER_RUN = 4000

Place = tuple[str, int]  # a section, and the address as objdump shows it
Calls = dict[Place, tuple[str, set[str]]]  # the kind, and the names of the callee


def branches(binary: Binary, limits: list[str]) -> Iterator[tuple[Place, str, Place | str, int]]:
    """Each with its kind, its target or imported name, and the start of its own symbol."""
    syntax = SYNTAX[binary.machine]
    branch = re.compile(
        r" *([0-9a-f]+):\t(?:(?:cs|bnd|notrack|addr32) +)?"
        rf"(?:({syntax.calls})|{syntax.jumps})\s+(?:[^<*]*(?:, ?| # ))?([0-9a-f]+) <"
    )
    options = ["-dr" if binary.is_module else "-d", "--no-show-raw-insn", *limits]
    lines = output_of(f"{binary.triple}-objdump", *options, binary.path).splitlines()
    symbols = {name: (section, offset) for name, section, offset, *_ in binary.symbols()}
    section, start = "", 0
    for number, line in enumerate(lines):
        if line.startswith("Disassembly of section "):
            section = line.split()[-1][:-1]
        elif line.endswith(">:") and not LABEL.match(line.partition("<")[2]):
            start = int(line.split()[0], 16)
        elif line.endswith(">") or "> " in line:
            if not (found := branch.match(line)):
                continue
            address, target = int(found[1], 16), int(found[3], 16)
            goal: Place | str = (section if binary.is_module else "", target)
            if relocation := relocation_of(lines, number):
                name = relocation[1]
                addend = int(relocation[2] or "0", 16) + syntax.addend
                base = (name, 0) if name in binary.sections else symbols.get(name)
                goal = (base[0], base[1] + addend) if base else name
                if name.startswith(".L"):  # such a name is not unique, and objdump has resolved it
                    goal = section, target
            yield (section, address), "call" if found[2] else "tail-call", goal, start


def relocation_of(lines: list[str], number: int) -> re.Match[str] | None:
    """It follows the branch, or on riscv64 the auipc before it."""
    before = [line for line in lines[max(number - 2, 0) : number] if "R_RISCV_CALL" in line]
    return RELOCATION.match([*before, *lines[number + 1 : number + 2], ""][0])


def names_by_place(binary: Binary) -> dict[Place, set[str]]:
    names, local_entries = defaultdict(set), binary.local_entries()
    for name, section, offset, *_ in binary.symbols():
        home = binary.sections[section]
        if home.is_code and offset < home.size and not LABEL.match(name):
            address = offset if binary.is_module else home.address + offset
            for skipped in 0, local_entries.get((section, address), 0):
                names[section if binary.is_module else "", address + skipped].add(name)
    return names


def expected_calls(binary: Binary, limits: list[str]) -> Calls:
    names, calls = names_by_place(binary), {}
    for place, kind, goal, start in branches(binary, limits):
        callee = {goal} if isinstance(goal, str) else names.get(goal, set())
        own = names.get((place[0] if binary.is_module else "", start))
        is_loop = kind != "call" and callee == own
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
    if binary.machine == "PowerPC64":
        # sys_NAME means the system call, which another function may serve, or none.
        functions = {name for name in functions if not name.startswith("sys_")}
    labels = {row[0] for row in binary.symbols()} - functions
    extents = [row for row in symbols if row[4] == "function" and row[0] in functions and row[3]]
    places, covered = sorted(expected), set()
    for _, section, offset, size, *_ in extents:
        first = offset + (0 if binary.is_module else binary.sections[section].address)
        bounds = [bisect_left(places, (section, address)) for address in (first, first + size)]
        covered.update(places[bounds[0] : bounds[1]])
    callees = {name for _, names in expected.values() for name in names} - labels
    own = {row[0].split(".cold")[0] for row in extents if not row[0].startswith("__pfx_")}
    # Without CONFIG_KALLSYMS_ALL, a vmlinux's exit text, which never runs, counts as one symbol.
    exit_functions = {row[0] for row in symbols if row[1] == ".exit.text" and not binary.is_module}
    unsure = {at for at, call in expected.items() if call[0] != "call" and call[1] & exit_functions}
    is_good = True
    for command, names, calls in [
        ("callers", callees | own, {at: call for at, call in expected.items() if call[1] - labels}),
        ("callees", own, {at: call for at, call in expected.items() if at in covered}),
    ]:
        rows = listed(args, binary, command, names)
        wanted = {at: call for at, call in calls.items() if at not in unsure}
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
