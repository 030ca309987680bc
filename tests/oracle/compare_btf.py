#!/usr/bin/env python3
"""Compares the arguments that dbgidx reads by BTF with those that it reads by DWARF.

The two caches hold the same kernel. It fails if a field of one name at one place is fetched in
another way, if a function's parameters are those of another prototype, or if BTF gives too few of
the arguments that DWARF gives.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict

Fields = dict[str, dict[str, set[str]]]  # by place or event, then by name: the fetches
MEMBER = re.compile(r"\t[^\t].*?(?:\(\*(\w+)\)\(.*\)|(\w+)(?::\d+)?)(?: __attribute__.*)?;")
MOST_FIELDS = 20


def definitions(options: argparse.Namespace, cache: str, specs: list[str]) -> list[list[str]]:
    command = [options.dbgidx, "probe", "--cache", cache, "--no-inlines", "--split", "-f", "-"]
    result = subprocess.run(
        command, input="\n".join(specs), capture_output=True, text=True, check=False
    )
    if result.returncode > 1 or not result.stdout:
        sys.exit(f"{cache}: {result.stderr[:2000]}")
    return [line.split() for line in result.stdout.splitlines()]


def fields_of(lines: list[list[str]], key: int) -> Fields:
    fields: Fields = defaultdict(lambda: defaultdict(set))
    for words in lines:
        for word in words[2:]:
            name, fetch = word.split("=", 1)
            if fetch != "$retval":  # without a type, nothing is known of the result
                fields[words[key]][name].add(fetch)
    return fields


def member_specs(vmlinux: str, every: int) -> list[str]:
    """A cast to each struct that pahole finds in the BTF, with its members that are no arrays."""
    text = subprocess.run(
        ["pahole", "-F", "btf", vmlinux], capture_output=True, text=True, check=True
    ).stdout
    specs = []
    for tag, body in re.findall(r"^struct (\w+) \{\n(.*?)^\}", text, re.M | re.S)[::every]:
        matches = filter(None, map(MEMBER.match, body.splitlines()))
        reads = [f"m_{m[1] or m[2]}=({tag})file->{m[1] or m[2]}" for m in matches]
        for first in range(0, len(reads), MOST_FIELDS):
            fields = " ".join(reads[first : first + MOST_FIELDS])
            specs.append(f"?s{len(specs)}_{tag[:40]}=vfs_read {fields}")
    return specs


def other_name(place: str, is_same_fetch: bool, has_all_names: bool) -> str:
    """The outcome for a field that DWARF does not have under that name."""
    if is_same_fetch:
        return "renamed"  # a FUNC may have its names from a declaration
    # Without metadata, a compat call has only its wrapper's pointer to the registers.
    return "only by BTF" if has_all_names or "compat_sys_" in place else "differ"


def global_entries(vmlinux: str) -> set[str]:
    text = subprocess.run(["llvm-nm", "-g", vmlinux], capture_output=True, text=True, check=True)
    return {f"{line.split()[-1]}+0" for line in text.stdout.splitlines()}


def compare(title: str, dwarf: Fields, btf: Fields, options: argparse.Namespace) -> bool:
    """Counts vmlinux and the modules apart."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    entries = global_entries(options.statics_apart) if options.statics_apart else None
    for place, expected in dwarf.items():
        image = "modules" if re.match(r"\w\w+:", place) else "vmlinux"
        if image == "vmlinux" and entries and "+" in place and place not in entries:
            image = "static functions"
        count = counts[image]
        found = btf.get(place, {})
        fetches = set().union(*expected.values())
        count["by DWARF"] += len(expected)
        for name, fetch in found.items():
            if name in expected:
                outcome = "equal" if fetch <= expected[name] else "differ"
            else:
                outcome = other_name(place, fetch <= fetches, expected.keys() <= found.keys())
            count[outcome] += 1
            if outcome == "differ" or (options.verbose and outcome != "equal"):
                print(f"{outcome}: {place} {name}={fetch}; DWARF: {dict(expected)}")
        if options.verbose and not found:
            print(f"missing: {place} {len(expected)}")
    good = bool(counts)
    judged: Counter[str] = Counter()
    for image, count in sorted(counts.items(), reverse=True):
        print(f"{title} in {image}: {count['equal'] / count['by DWARF']:.1%}", dict(count))
        good &= not count["differ"]
        if image == "vmlinux" or not options.vmlinux_share_only:
            judged += count
    return good and judged["equal"] >= options.least / 100 * judged["by DWARF"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("dwarf_cache")
    parser.add_argument("btf_cache")
    parser.add_argument("--functions", default="*", metavar="GLOB")
    parser.add_argument("--members", metavar="VMLINUX", help="also the members of its structs")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="of every Nth struct")
    parser.add_argument("--least", type=float, default=95, metavar="PERCENT")
    parser.add_argument("--vmlinux-share-only", action="store_true", help="apply --least to it")
    parser.add_argument("--statics-apart", metavar="VMLINUX", help="count its globals as vmlinux")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()

    runs = [
        ("parameters", [f"{options.functions} $params"], 1),
        ("results", [f"{options.functions}%return $retval"], 1),
    ]
    if options.members:
        runs.append(("members", member_specs(options.members, options.every), 0))
    good = True
    for title, specs, key in runs:
        dwarf, btf = (
            fields_of(definitions(options, cache, specs), key)
            for cache in (options.dwarf_cache, options.btf_cache)
        )
        good &= compare(title, dwarf, btf, options)
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
