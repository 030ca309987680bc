"""Functions and inline instances, as other readers of DWARF see them."""

import os
import re
import subprocess
from functools import cache
from typing import NamedTuple

from commands import output_of


class Instance(NamedTuple):
    name: str
    caller: str  # empty for an out-of-line function
    entry: int
    call_file: str
    call_line: int
    ranges: tuple


@cache
def plain_path(path, folder):
    """As dbgidx spells it: without the compiler's working folder."""
    return os.path.normpath(path.rsplit(folder + "/", 1)[-1] if folder else path) if path else ""


def from_libdw(program, binary):
    for row in output_of(program, binary.linked).splitlines():
        name, caller, entry, file, line, ranges, folder = row.split("\t")
        bounds = [int(bound, 16) for bound in re.findall(r"\w+", ranges)]
        pairs = tuple(zip(bounds[::2], bounds[1::2], strict=True))
        yield Instance(name, caller, int(entry, 16), plain_path(file, folder), int(line), pairs)


# Of the gigabytes that llvm-dwarfdump prints for a kernel, only these lines reach Python.
KEEP = r"""
/^0x[0-9a-f]+: +DW_TAG/ {
    wanted = $2 ~ /_(subprogram|inlined_subroutine|lexical_block|compile_unit)$/
    if (wanted) print
    next
}
wanted && /^ +(\[0x|DW_AT_(name|abstract_origin|(low|high|entry)_pc|call_(file|line)|comp_dir)\t)/
"""


def dumped_entries(path):
    """(tag, indentation, attributes, ranges) of each entry that can hold code."""
    with (
        subprocess.Popen(["llvm-dwarfdump", "--debug-info", path], stdout=subprocess.PIPE) as dump,
        subprocess.Popen(
            ["awk", KEEP], stdin=dump.stdout, stdout=subprocess.PIPE, text=True
        ) as kept,
    ):
        entry = None
        for line in kept.stdout:
            if line[0] == "0":
                if entry:
                    yield entry
                entry = (line.split()[1], line.index("DW_TAG"), {}, [])
            elif "\t" in line:
                name, value = line.strip().split("\t", 1)
                entry[2][name.removeprefix("DW_AT_")] = value[1:-1]
            else:
                entry[3].append(tuple(int(bound, 16) for bound in re.findall(r"0x\w+", line)))
        if entry:
            yield entry
    assert dump.returncode == 0, "llvm-dwarfdump failed"


def quoted(value):
    return value.partition('"')[2].removesuffix('"')


def from_dwarfdump(binary):
    callers, folder = [], ""
    for tag, depth, attributes, ranges in dumped_entries(binary.linked):
        while callers and callers[-1][0] >= depth:
            callers.pop()
        if tag == "DW_TAG_compile_unit":
            folder = quoted(attributes.get("comp_dir", ""))
        if tag in ("DW_TAG_compile_unit", "DW_TAG_lexical_block"):
            continue
        if "high_pc" in attributes:
            ranges = [(int(attributes["low_pc"], 16), int(attributes["high_pc"], 16))]
        entry = attributes.get("entry_pc") or attributes.get("low_pc")
        if not entry and not ranges:
            continue
        name = quoted(attributes.get("name") or attributes.get("abstract_origin", ""))
        yield Instance(
            name,
            callers[-1][1] if tag == "DW_TAG_inlined_subroutine" else "",
            int(entry, 16) if entry else ranges[0][0],
            plain_path(quoted(attributes.get("call_file", "")), folder),
            int(attributes.get("call_line", "0"), 0),
            tuple(ranges),
        )
        callers.append((depth, name))
