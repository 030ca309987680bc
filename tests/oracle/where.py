"""Compares `dbgidx where` with llvm-symbolizer, on random addresses."""

import json
import os
from collections import Counter

from commands import output_of


def random_places(binary, count, rng):
    """(what dbgidx is asked, the address in the linked file)"""
    for section in rng.choices(binary.code, [s.size for s in binary.code], k=count):
        offset = rng.randrange(section.size)
        address = section.address + offset
        yield f"{section.name}+{offset}" if binary.is_module else f"{address:#x}", address


def symbolize(binary, addresses):
    feed = "".join(f"{address:#x}\n" for address in addresses)
    options = ["--output-style=JSON", "--inlines", "--functions=short", f"--obj={binary.linked}"]
    for line in output_of("llvm-symbolizer", *options, stdin=feed).splitlines():
        yield [(s["FunctionName"], s["FileName"], s["Line"]) for s in json.loads(line)["Symbol"]]


def same_position(ours, theirs):
    _, file, line = theirs
    if not ours["file"]:
        return not file or not line
    return ours["line"] == line and f"/{os.path.normpath(file)}".endswith(
        "/" + ours["file"].lstrip("/")
    )


def in_entry_nops(binary, ours, theirs):
    """gcc's DWARF for arm64 and riscv64 starts a function after its patchable nops."""
    has_nops = binary.machine in ("AArch64", "RISC-V")
    return has_nops and ours["offset"] < 8 and not theirs[0][0] and ours["line"]


def judge(ours, theirs):
    """Names the way in which two inline stacks agree; None if they do not."""
    if len(ours) == len(theirs) == 1 and not ours[0]["file"] and not theirs[0][0]:
        if theirs[0][1]:
            return "padding, to which llvm-symbolizer gives the line before it"
        return "no debug info, so only dbgidx names the symbol"
    if len(ours) != len(theirs) or not all(map(same_position, ours, theirs)):
        return None
    if [frame["function"] for frame in ours] == [name for name, _, _ in theirs]:
        return "equal"
    # Most assembly is in no function of the debug info.
    if len(theirs) == 1 and not theirs[0][0]:
        return "equal lines, and only dbgidx names the symbol"
    return None


def compare_where(dbgidx, binary, count, rng):
    places = list(random_places(binary, count, rng))
    selection = ["-m" if binary.is_module else "-k", binary.path]
    feed = "".join(f"{text}\n" for text, _ in places)
    answer = json.loads(output_of(dbgidx, "where", "--json", *selection, "-f", "-", stdin=feed))
    stacks = symbolize(binary, [address for _, address in places])
    tally = Counter()
    for ours, theirs in zip(answer["kernels"][0]["places"], stacks, strict=True):
        verdict = judge(ours["stack"], theirs)
        if not verdict and in_entry_nops(binary, ours, theirs):
            verdict = "nops before the debug info's entry, which only dbgidx gives to the function"
        tally[verdict or "DIFFERENT"] += 1
        if not verdict and tally["DIFFERENT"] <= 5:
            print(f"{binary.path.name} {ours['query']}:\n  ours {ours['stack']}\n  llvm {theirs}")
    return tally
