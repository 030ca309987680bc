#!/usr/bin/env python3
"""Boot a kernel, and check that one call of an inlined function is one hit.

A pair is an out-of-line function and a function that is inlined into it once, where the source
shows that every call of the first makes that call exactly once. Both are probed, and the hits of
the workload's tasks are counted. Where the caller passes on a pointer parameter unchanged, the sums
of its values must be equal too. Only pairs whose inlined copy has several sites are tried.

Exits 1 if, with the first cache, too few pairs ran, a value differs, or too many counts differ.
Further caches of the same kernel are counted in the same boot, for comparison.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
# The files that the workload is likely to reach.
CORE = re.compile(
    r"(fs|fs/proc|fs/kernfs|mm|lib|kernel|kernel/(sched|time)|net/(core|unix))/\w+\.c"
    r"|net/ipv4/(tcp|udp|ip_|af_inet|route)\w*\.c|net/socket\.c"
)
# After one of these, a later statement may not run, or may run again.
JUMPS = re.compile(r"\b(return|goto)\b|^\s?\w+:\s*$", re.M)
CONDITIONAL = re.compile(r"&&|\|\||\?|\b(for|while|else)\b|for_each|guard|WARN|BUG|_dbg|_debug")

WORKLOAD = """
/files/workload; mkdir /work && mount -t tmpfs none /work && cd /work
mkdir -p a/b && cp /bin/busybox a/b/c && ln a/b/c d && ln -s d e && chmod 600 d && mv d a/f
cat e a/f | wc -c; ls -lR . /proc/self/ /sys/kernel/mm >list; truncate -s 5 list; df; ps; sleep 0.1
cat /proc/self/maps /proc/self/smaps /proc/self/status /proc/self/mountinfo /proc/net/dev >>list
ping -c 1 127.0.0.1; nc -l -p 7000 <list >copy & sleep 0.3; nc 127.0.0.1 7000 <list; kill $!; wait
dd if=/dev/zero of=zeros bs=64k count=8; gzip zeros; tar cf all.tar a; rm -r a; cd /; umount /work
"""


class Call(NamedTuple):
    name: str
    file: str
    line: int


class Pair(NamedTuple):
    caller: str
    callee: str
    parameter: str | None  # of the caller, that becomes the callee's first


@cache
def source_lines(path: Path) -> list[str]:
    text = path.read_text(errors="replace") if path.is_file() else ""
    return re.sub(r"/\*.*?\*/", lambda x: "\n" * x[0].count("\n"), text, flags=re.S).split("\n")


def read_call(tree: Path, call: Call) -> tuple[str, str | None] | None:
    """If it is made unconditionally: its function's signature, and its unchanged first argument."""
    lines = source_lines(tree / call.file)[: call.line]
    if len(lines) != call.line or "{" not in lines:
        return None
    start = len(lines) - lines[::-1].index("{")
    before, (head, found, tail) = lines[start:-1], lines[-1].partition(f"{call.name}(")
    text = "\n".join(before)
    previous = text.rstrip()[-1:]
    if not found or not re.match(r"\t(?!\s)", head + found) or previous not in ";}":
        return None
    if "}" in before or JUMPS.search(text) or CONDITIONAL.search(head):
        return None
    argument = re.match(r"(\w+)[,)]", tail)
    changed = argument and re.search(rf"&{argument[1]}\b|\b{argument[1]}\s*[-+]?[=+]", text)
    signature = re.split(r"[;}]", " ".join(lines[max(start - 6, 0) : start - 1]))[-1]
    return signature, argument[1] if argument and not changed else None


def pair_of(tree: Path, caller: str, chain: list[Call]) -> Pair | None:
    calls = [read_call(tree, call) for call in chain]
    if None in calls:
        return None
    passed = all(name and re.search(rf"\([^,]*\*{name}[,)]", text) for text, name in calls[1:])
    signature, name = calls[0]
    is_parameter = passed and name and re.search(rf"\*{name}[,)]", signature)
    return Pair(caller, chain[-1].name, name if is_parameter else None)


def output_of(*command, text: str | None = None) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


def find_pairs(args: argparse.Namespace) -> list[Pair]:
    bodies, chain, inlined = [], [], set()
    for row in output_of(args.instances, args.kernel / "vmlinux").splitlines():
        name, caller, _, file, line, *_ = row.split("\t")
        if not caller:
            bodies.append((name, []))
            chain = []
            continue
        while chain and chain[-1].name != caller:
            chain.pop()
        file = re.sub(r"^.*?\b(?=(arch|include|fs|mm|lib|kernel|net)/)", "", file, count=1)
        chain.append(Call(name, file, int(line)))
        bodies[-1][1].append(list(chain))
        inlined.add(name)

    # The caller must be one whole function: not split, cloned, or one of several of that name.
    symbols = output_of("nm", "-j", args.kernel / "vmlinux").split()
    counts = Counter(name.split(".")[0] for name in symbols if not name.endswith(".cold"))
    whole = {name for name in symbols if counts[name] == 1}
    pairs = []
    for caller, chains in bodies:
        copies = Counter(chain[-1].name for chain in chains)
        for chain in chains if caller in whole and caller not in copies else []:
            if copies[chain[-1].name] == 1 and CORE.fullmatch(chain[0].file):
                pairs.append(pair_of(args.source, caller, chain))
    return [pair for pair in pairs if pair]


def with_several_sites(args: argparse.Namespace, pairs: list[Pair]) -> list[Pair]:
    names = sorted({pair.callee for pair in pairs})
    specs = "".join(f"?e{i}={name}\n" for i, name in enumerate(names))
    command = [args.dbgidx, "probe", "--cache", args.caches[0], "-m", "vmlinux", "-f", "-"]
    lines = re.findall(r"/e(\d+)\S* (\w+)", output_of(*command, text=specs))
    sites = Counter((symbol, names[int(number)]) for number, symbol in lines)
    return [pair for pair in pairs if sites[pair.caller, pair.callee] > 1]


def sites_of(args: argparse.Namespace, cache: str, host: str, *words: str) -> list[str] | None:
    """Each as "PLACE FETCH" of its first argument. None if a site is refused."""
    command = [args.dbgidx, "probe", "--json", "--cache", cache, "-m", "vmlinux", *words]
    sites = []
    for site in json.loads(output_of(*command))["kernels"][0]["probes"][0]["sites"]:
        if site["symbol"].split(".")[0] != host:
            continue
        if not site.get("definition"):
            return None
        first = (site.get("args") or [{}])[0]
        fetch = first["fetch"] if first.get("type") == "x64" else r"\0"
        sites.append(f"{site['definition'].split()[1]} {fetch}")
    return sites


def count(args: argparse.Namespace, sites: list[str]) -> dict[str, tuple[int, int]]:
    """The hits of each site, and the sum of its values. Tasks that outlive the run are ignored."""
    trigger = "hist:keys=site:vals=value:size=16384"
    script = f"""cd /sys/kernel/tracing; echo 0 >events/hits/enable
        true & wait; echo "{trigger} if common_pid > $!" >events/hits/all/trigger
        ({WORKLOAD}) >/dev/null 2>&1
        echo "{trigger}:pause if common_pid > $!" >>events/hits/all/trigger
        cat events/hits/all/hist"""
    with tempfile.TemporaryDirectory() as folder:
        lines, workload = Path(folder, "lines"), Path(folder, "workload")
        source = ROOT / "testdata/values/workload.c"
        subprocess.run([args.cc, "-O1", "-static", "-o", workload, source], check=True)
        template = "p:hits/all {} value={}:u32 site=\\{}:u32\n"
        lines.write_text("".join(template.format(*x.split(), i) for i, x in enumerate(sites)))
        command = [ROOT / "scripts/boot-check", args.kernel / "vmlinuz", lines, "--skip-alone"]
        command += ["--module", "dm_mod", "--file", workload, "--run", script, "--timeout", "3000"]
        report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = re.findall(r"site: +(\d+) } hitcount: +(\d+) +value: +(\d+)", report)
    found = {sites[int(site)]: (int(hits), int(total)) for site, hits, total in rows}
    return defaultdict(lambda: (0, 0), found)


def judge(counts: dict, entry: str, sites: list[str]) -> list[str]:
    calls, total = counts[entry]
    hits = sum(counts[site][0] for site in sites)
    if hits != calls:
        return ["missed" if hits < calls else "doubled"]
    if any(site.endswith(r" \0") for site in [entry, *sites] if counts[site][0]):
        return ["exact"]
    same = sum(counts[site][1] for site in sites) == total
    return ["exact", "same values" if same else "other values"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("instances", help="the program libdw_instances")
    parser.add_argument("kernel", type=Path, help="a folder from get-kernel")
    parser.add_argument("source", type=Path, help="its source tree")
    parser.add_argument("caches", nargs="+")
    parser.add_argument("--cc", default="x86_64-linux-gnu-gcc", help="builds the workload")
    parser.add_argument("--sample", type=int, default=1000, help="at most this many pairs")
    args = parser.parse_args()

    pairs = with_several_sites(args, find_pairs(args))
    probes = {}
    for pair in random.Random(1).sample(pairs, min(args.sample, len(pairs))):
        caller, callee = pair.caller, f"{pair.callee} $params"
        spec = f"{caller} {pair.parameter or ''}"
        sites = [sites_of(args, args.caches[0], caller, "--no-inlines", spec)]
        sites += [sites_of(args, x, caller, "--within", caller, callee) for x in args.caches]
        if all(sites):
            probes[pair] = sites
    unique = sorted({site for lists in probes.values() for sites in lists for site in sites})
    counts = count(args, unique)

    tallies = [Counter() for _ in args.caches]
    for pair, ([entry], *variants) in probes.items():
        for tally, sites in zip(tallies, variants, strict=True) if counts[entry][0] else []:
            verdicts = judge(counts, entry, sites)
            tally.update(["ran", *verdicts])
            if tally is tallies[0] and verdicts[-1] not in ("exact", "same values"):
                hits = {site: counts[site][0] for site in [entry, *sites]}
                print(f"{verdicts[-1]}: {pair.callee} in {pair.caller}: {hits}")
    for name, tally in zip(args.caches, tallies, strict=True):
        print(f"{Path(name).name}: {len(probes)} pairs, {dict(sorted(tally.items()))}")
    first = tallies[0]
    return int(first["ran"] < 30 or first["exact"] < 0.95 * first["ran"] or first["other values"])


if __name__ == "__main__":
    sys.exit(main())
