#!/usr/bin/env python3
"""Holds --format c to kprobe_events, on random sites that both probe in one guest.

    compare_bpf.py specs DBGIDX COUNT <FUNCTIONS    print specs for lines and inlined copies in them
    compare_bpf.py values LEAST <REPORT             compare what boot-check reported of both

At least LEAST sites must have been hit, and each field that both have must agree in each hit.
"""

import json
import random
import re
import subprocess
import sys
from collections import defaultdict

FIELD = re.compile(r'(\w+)=("[^"]*"|\S+)')
HIT = re.compile(r"(run|trace)\t.*: (site\d+)\w*: \([^)]*\)(.*)")


def ask(dbgidx, *words, lines=()):
    done = subprocess.run([dbgidx, *words, "--json"], input="\n".join(lines), text=True,
                          capture_output=True)
    return json.loads(done.stdout)["kernels"][0]


def print_specs(dbgidx, count):
    rng = random.Random(1)
    functions = sorted({name for name in sys.stdin.read().split() if "." not in name})
    functions = rng.sample(functions, min(len(functions), int(count) // 2))
    lines = ask(dbgidx, "probe", "--no-inlines", "-f", "-", lines=[f"{f}:*" for f in functions])
    places = [site for probe in lines["probes"] for site in probe["sites"]]
    places += [c for c in ask(dbgidx, "callees", *functions)["calls"] if c.get("kind") == "inlined"]
    specs = sorted({f"{place['symbol']}+{place['offset']} $vars" for place in places})
    useful = [
        probe["spec"]
        for probe in ask(dbgidx, "probe", "-f", "-", lines=specs)["probes"]
        if len(probe["sites"]) == 1 and not probe["sites"][0]["refused"]
        and any("fetch" in argument for argument in probe["sites"][0]["args"])
    ]
    for number, spec in enumerate(rng.sample(useful, int(count))):
        print(f"site{number}={spec}")


def agree(ours, theirs):
    # The recorder keeps 64 bytes, and kprobe_events records no fault of a number.
    if ours[0] in '"{':
        return theirs.startswith(ours[:-1])
    return ours in (theirs, "(fault)")


def compare(least):
    hits = {"run": defaultdict(list), "trace": defaultdict(list)}
    for line in sys.stdin:
        if match := HIT.match(line):
            hits[match[1]][match[2]].append(dict(FIELD.findall(match[3])))
    values = wrong = faults = 0
    for site, recorded in hits["run"].items():
        for ours, theirs in zip(recorded, hits["trace"][site], strict=False):
            for name in ours.keys() & theirs.keys():
                values += 1
                faults += ours[name] == "(fault)"
                if not agree(ours[name], theirs[name]):
                    wrong += 1
                    print(f"{site}: {name} is {ours[name]} in BPF, and {theirs[name]} in the trace")
    alone = {site for site, seen in hits["trace"].items() if bool(seen) != (site in hits["run"])}
    print(f"{len(hits['run'])} sites were hit, {len(alone)} for one only;",
          f"{wrong} of {values} values differ, and {faults} faulted")
    return int(wrong or len(alone) or len(hits["run"]) < int(least) or faults * 100 > values)


if __name__ == "__main__":
    sys.exit({"specs": print_specs, "values": compare}[sys.argv[1]](*sys.argv[2:]))
