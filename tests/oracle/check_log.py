#!/usr/bin/env python3
"""Check `where --json` of a kernel's log against nm, llvm-objdump and llvm-symbolizer.

Usage: check_log.py VMLINUX LOG PLACES.json
"""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

FRAME = re.compile(r"([\w.]+)\+(0x[0-9a-f]+)/0x[0-9a-f]+")
INTERRUPT_ENTRIES = ("asm_sysvec_apic_timer_interrupt", "el1h_64_irq")


def run(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def return_addresses(vmlinux: str, symbols: set[str]) -> set[int]:
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn",
                  f"--disassemble-symbols={','.join(symbols)}", vmlinux)
    code = re.findall(r"^([0-9a-f]{16}):\s+(\w+)", listing, re.MULTILINE)
    # Without fast string instructions, x86 patches a call over clear_user's "rep stosb".
    patched = {int(start, 16) + 5 for start, name in code if name == "rep"}
    # x86 may patch a retpoline call into a shorter one, which returns to inside the original.
    return {address for (start, name), (after, _) in pairwise(code)
            if name.startswith("call") or name in ("bl", "blr")
            for address in range(int(start, 16) + 2, int(after, 16) + 1)} | patched


def main() -> None:
    vmlinux, log, answers = sys.argv[1:]
    table = [line.split() for line in run("nm", "--defined-only", vmlinux).splitlines()]
    counts = Counter(name for _, _, name in table)
    starts = {name: int(address, 16) for address, _, name in table if counts[name] == 1}
    places = json.loads(Path(answers).read_text())["kernels"][0]["places"]
    text = Path(log).read_text()
    printed = {match[0] for match in FRAME.finditer(text)}
    assert printed <= {place["query"] for place in places}, "a frame was not answered"

    frames = []
    interrupted = 0
    for above, place in pairwise(places):
        match = FRAME.fullmatch(place["query"])
        adjacent = rf"=> {re.escape(above['query'])} .*\n => {re.escape(place['query'])} "
        if above["symbol"] in INTERRUPT_ENTRIES and re.search(adjacent, text):
            assert not place.get("return_address"), place
            interrupted += 1
        # A probe's stack starts in the function's padding, where llvm-symbolizer differs.
        if match and match[1] in starts and place["offset"] > 8 and not place.get("unreliable"):
            frames.append((match[1], starts[match[1]] + int(match[2], 16), place))
    assert interrupted > 0 and len(frames) > 50, (interrupted, len(frames))

    returns = [frame for frame in frames if frame[2].get("return_address")]
    after_calls = return_addresses(vmlinux, {symbol for symbol, _, _ in returns})
    wrong = {place["query"] for _, address, place in returns if address not in after_calls}
    assert not wrong, wrong

    addresses = [hex(address - place.get("return_address", 0)) for _, address, place in frames]
    results = run("llvm-symbolizer", "--output-style=JSON", "-e", vmlinux,
                  text="\n".join(addresses))
    for (_, _, place), result in zip(frames, results.splitlines(), strict=True):
        expected = [frame["Line"] for frame in json.loads(result)["Symbol"]]
        assert expected == [frame["line"] for frame in place["stack"]], (place, result)


if __name__ == "__main__":
    main()
