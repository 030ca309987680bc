#!/usr/bin/env python3
"""Checks that `dbgidx type` lays out each struct and union of a file as pahole does.

    compare_pahole.py DBGIDX FILE dwarf|btf [OPTION...]

The options choose that file's image in the cache. Both programs' text is read by one parser, and
compared in each member's name, offset, size and bits, and in the struct's size, holes and padding.
"""

import re
import subprocess
import sys
from collections import defaultdict

START = re.compile(r"(?:struct|union) (\w+) \{")
POSITION = re.compile(r"(.*);\s+/\*\s*(\d+)(?::\s*(\d+))?\s+(\d+)\s*\*/")
TOTAL = re.compile(r"(size|holes|sum holes|bit holes|sum bit holes|padding|bit[_ ]padding): (\d+)")
PAHOLE = ["pahole", "--suppress_aligned_attribute", "--suppress_force_paddings",
          "--suppress_packed"]


def name_and_bits(declaration):
    if pointer := re.search(r"\(\s*\*[*\s]*(?:const\s+)?(\w+)", declaration):
        return pointer[1], None
    match = re.search(r"(\w*)(?:\[\d*\])*(?::(\d+))?$", declaration.rstrip())
    return match[1], match[2]


def layouts(text):
    """For each name, its definitions: the members, and a dict of totals."""
    found = defaultdict(list)
    members, totals, starts = None, {}, []
    for line in text.splitlines():
        if head := START.match(line):
            members, totals = [], {}
            found[head[1]].append((members, totals))
        elif line.startswith("}"):
            members = None
        elif members is None:
            continue
        elif line.endswith("{"):
            starts.append(len(members))
        elif member := POSITION.match(line):
            start = starts.pop() if line.lstrip().startswith("}") else len(members)
            # pahole spells out a struct without a tag even behind a pointer.
            if re.match(r"\s*} *\*", line):
                del members[start:]
            members.append((*name_and_bits(member[1]), *member.groups()[1:]))
        elif line.strip() == "};":
            # clang declares a member's type inside the struct, and pahole prints that too.
            del members[starts.pop():]
        elif re.match(r"\t/\* (size|sum|padding|bit_padding)\b", line):
            totals.update((key.replace("_", " "), int(number))
                          for key, number in TOTAL.findall(line) if int(number))
    return found


def agree(theirs, ours):
    """pahole prints no totals for a union."""
    return theirs[0] == ours[0] and theirs[1] in ({}, ours[1])


def main(dbgidx, path, source, *options):
    def output(*words):
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    expected = layouts(output(*PAHOLE, "-F", source, path))
    actual = layouts(output(dbgidx, "type", *options, "*"))
    count = failures = 0
    for name, definitions in expected.items():
        for definition in definitions:
            count += 1
            if not any(agree(definition, ours) for ours in actual[name]):
                failures += 1
                members, totals = actual[name][0] if actual[name] else ([], {})
                pairs = zip(definition[0], members, strict=False)
                print(f"{name}: pahole has {definition[1]}, dbgidx {totals}; first difference:",
                      next((pair for pair in pairs if pair[0] != pair[1]),
                           (len(definition[0]), len(members))))
    print(f"{count - failures} of {count} agree")
    return int(failures > 0 or count == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
