#!/usr/bin/env python3
"""Compare what dbgidx knows of cached kernels and modules with what other tools read in them.

Prints how many items agree, and in which way. Exits with 1 if any is DIFFERENT, or none was
compared. $DBGIDX is the binary, and $DBGIDX_CACHE a cache that holds the files.
"""

import argparse
import os
import random
import sqlite3
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from binary import Binary
from cached import compare_instances, compare_symbols
from instances import from_dwarfdump, from_libdw
from where import compare_where


def compare(options, binary, cache):
    if options.what == "where":
        rng = random.Random(options.seed)
        return compare_where(os.environ["DBGIDX"], binary, options.count, rng)
    if options.what == "symbols":
        return compare_symbols(cache, binary)
    theirs = from_libdw(options.libdw, binary) if options.libdw else from_dwarfdump(binary)
    return compare_instances(cache, binary, theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["instances", "symbols", "where"])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--libdw", help="use this build of libdw_instances.c, not llvm-dwarfdump")
    parser.add_argument("--count", type=int, default=10000, help="addresses in each file")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cache = sqlite3.connect(f"file:{os.environ['DBGIDX_CACHE']}?mode=ro", uri=True)
    tally = Counter()
    with tempfile.TemporaryDirectory() as work:
        for file in options.files:
            tally += compare(options, Binary(file, work), cache)
    for verdict, count in sorted(tally.items()):
        print(f"{count:8} {options.what}: {verdict}")
    return int(bool(tally["DIFFERENT"] or not tally["equal"]))


if __name__ == "__main__":
    sys.exit(main())
