"""Checks each move in `probe --json` (standard input) against objdump and the jump table.

Usage: check_moves.py OBJDUMP VMLINUX. Prints each wrong move, then how many were checked.
"""

import bisect
import collections
import json
import re
import struct
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import output_of

objdump, vmlinux = sys.argv[1:]
BRANCH = re.compile(
    r"^(\w{16}):\t(?:cs |bnd |notrack )*"
    r"(j\w+|call|ret|loop\w*|ud[012]|int3|b|b\.\w+|blr?|br|brk|[ct]bn?z)\b(?:.*?(\w{16}) <)?",
    re.MULTILINE,
)

addresses = collections.defaultdict(list)
for address, name in re.findall(r"(\w+) \w (\S+)", output_of("nm", vmlinux)):
    addresses[name].append(int(address, 16))


def table(name, entry_size):
    """Each entry's two relative pointers."""
    start, end = addresses[f"__start_{name}"], addresses[f"__stop_{name}"]
    if start == end:
        return
    limits = (f"--start-address={start[0]}", f"--stop-address={end[0]}")
    rows = re.findall(r"^ \w{16} (.{35})", output_of(objdump, "-s", *limits, vmlinux), re.M)
    data = bytes.fromhex("".join(rows))
    for at in range(0, len(data), entry_size):
        first, second = struct.unpack_from("<ii", data, at)
        yield start[0] + at + first, start[0] + at + 4 + second


static_calls = {site for site, _ in table("static_call_sites", 8)}
exits, entries = set(), set()
listing = output_of(objdump, "-d", "--no-show-raw-insn", vmlinux)
for address, mnemonic, target in BRANCH.findall(listing):
    source, target = int(address, 16), int(target or "0", 16)
    returns = source in static_calls or [target] == addresses["__fentry__"]
    if not (mnemonic == "call" and returns):
        exits.add(source)
    entries.add(target)
# arm64's entries got a type in 5.16, which also renamed this function.
fixup_size = 8 if addresses["arm64_bpf_fixup_exception"] else 12
for source, target in [*table("__jump_table", 16), *table("__ex_table", fixup_size)]:
    exits.add(source)
    entries.add(target)
exits, entries = sorted(exits), sorted(entries)


def any_within(places, start, end):
    return bisect.bisect_left(places, start) < bisect.bisect_left(places, end)


checked = 0
for probe in json.load(sys.stdin)["kernels"][0]["probes"]:
    for site in probe["sites"]:
        if "moved_from" not in site or len(addresses[site["symbol"]]) != 1:
            continue
        base = addresses[site["symbol"]][0]
        low, high = sorted((base + site["offset"], base + site["moved_from"]))
        if any_within(exits, low, high) or any_within(entries, low + 1, high + 1):
            print(site["symbol"], site["moved_from"], site["offset"])
        checked += 1
print(checked)
