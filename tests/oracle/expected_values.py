#!/usr/bin/env python3
"""Checks a trace against a file of `SPEC => FIELD=VALUE ...` lines.

    expected_values.py specs FILE            print the specs, each with an event name
    expected_values.py every FILE <TRACE     every hit of each spec has its values
    expected_values.py some FILE <TRACE      some hit of each spec has them

A VALUE is a shell pattern. A field written ?FIELD may be absent, but not different.
"""

import fnmatch
import re
import sys
from collections import defaultdict
from pathlib import Path

FIELD = re.compile(r'(\??\w+)=("[^"]*"|\S+)')
# As the kernel prints it, or as `trace` does.
HIT = re.compile(r" line(\d+)\w*(?:: \([^)]*\)| \S+)(.*)")


def expectations(path):
    for number, line in enumerate(Path(path).read_text().splitlines(), 1):
        if line and not line.startswith("#"):
            spec, fields = line.split(" => ")
            yield number, spec, dict(FIELD.findall(fields))


def agrees(hit, fields):
    return all(
        fnmatch.fnmatchcase(hit[name.lstrip("?")], value)
        if name.lstrip("?") in hit
        else name.startswith("?")
        for name, value in fields.items()
    )


def main(mode, path):
    if mode == "specs":
        print("\n".join(f"line{number}={spec}" for number, spec, _ in expectations(path)))
        return 0

    hits = defaultdict(list)
    for line in sys.stdin:
        if match := HIT.search(line):
            hits[int(match[1])].append(dict(FIELD.findall(match[2])))
    quantifier = {"every": all, "some": any}[mode]
    failures = 0
    for number, spec, fields in expectations(path):
        if not hits[number] or not quantifier(agrees(hit, fields) for hit in hits[number]):
            print(f"{spec}\n  expected {fields}\n  got {hits[number][-6:]}")
            failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
