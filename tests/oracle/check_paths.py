#!/usr/bin/env python3
"""Boot a kernel, and check the paths that FUNC%path shows for testdata/tracing/paths.c.

bind() fails in five ways. Each path must pass the line of the check that failed, as the source has
it, and no later check. The other functions run recursively, in several tasks at once and in
interrupts: each of their returns must give one path, without a gap.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import ROOT, output_of

# In the order in which __inet_bind makes them.
CHECKS = {
    "-EAFNOSUPPORT": "addr->sin_family != AF_UNSPEC",
    "-EADDRNOTAVAIL": "if (!inet_addr_valid_or_nonlocal(",
    "-EACCES": "if (!(flags & BIND_NO_CAP_NET_BIND_SERVICE)",
    "-EINVAL": "if (sk->sk_state != TCP_CLOSE",
    "-EADDRINUSE": "sk->sk_prot->get_port(sk, snum)",
    0: "inet->inet_sport = htons(",
}
BUSY = ["ep_loop_check_proc", "do_nanosleep", "try_to_wake_up", "hrtimer_wakeup", "sys_bind"]
SPECS = ["__inet_bind%path", *(f"{name}%path" for name in BUSY)]


def trace_of(args: argparse.Namespace, folder: Path) -> str:
    workload, lines = folder / "paths", folder / "lines"
    output_of(args.cc, "-O1", "-static", "-o", workload, ROOT / "testdata/tracing/paths.c")
    lines.write_text(output_of(args.dbgidx, "probe", *SPECS))
    script = "ip link set lo up; echo >/sys/kernel/tracing/trace; /files/paths"
    boot = [ROOT / "scripts/boot-check", args.kernel / "vmlinuz", lines, "--skip-alone"]
    report = output_of(*boot, "--file", workload, "--run", script, "--timeout", "1200")
    return "".join(re.findall(r"^trace\t(.*\n)", report, re.M))


def check_lines(source: Path) -> dict[str | int, int]:
    text = (source / "net/ipv4/af_inet.c").read_text()
    start = text.index("\nint __inet_bind(")
    return {key: text[: text.index(part, start)].count("\n") + 1 for key, part in CHECKS.items()}


def bind_problems(paths: list[dict], checks: dict[str | int, int]) -> list[str]:
    problems, order = [], list(checks)
    if sorted(str(path["result"]) for path in paths) != sorted(map(str, order)):
        return [f"the results are {[path['result'] for path in paths]}"]
    for path in paths:
        certain = {line for i, line in enumerate(path["lines"]) if i not in path["uncertain"]}
        own = checks[path["result"]]
        if own not in certain or certain & {line for line in checks.values() if line > own}:
            problems.append(f"{path['result']} is not at line {own}: {path['lines']}")
    return problems


def busy_problems(paths: list[dict], trace: str) -> list[str]:
    shown = Counter(path["function"] for path in paths)
    problems = [f"a gap in {path}" for path in paths if None in path["lines"]]
    for name in BUSY:
        entries = len(re.findall(rf": {name}__path_entry: ", trace))
        returns = len(re.findall(rf": {name}__path: ", trace))
        print(f"{name}: {shown[name]} paths of {entries} entries and {returns} returns")
        # A call can be under way when tracing starts, and another when it ends.
        if not shown[name] or not max(entries, returns) - 1 <= shown[name] <= min(entries, returns):
            problems.append(f"{name} has too few or too many paths")
    # The innermost call finds no further epoll, and every other one does.
    if len({tuple(x["lines"]) for x in paths if x["function"] == "ep_loop_check_proc"}) != 2:
        problems.append("the recursive calls do not have two paths")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("kernel", type=Path, help="a folder from get-kernel")
    parser.add_argument("source", type=Path, help="its source tree")
    parser.add_argument("--cc", default="x86_64-linux-gnu-gcc", help="builds the workload")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        trace = trace_of(args, Path(folder))
    decode = [args.dbgidx, "decode", *(word for spec in SPECS for word in ("-e", spec))]
    text = output_of(*decode, stdin=trace).splitlines()
    print("".join(f"{line}\n" for line in text if re.search("bind|ep_loop", line)), end="")
    paths = [json.loads(line) for line in output_of(*decode, "--json", stdin=trace).splitlines()]
    binds = [path for path in paths if path["function"] == "__inet_bind"]
    problems = bind_problems(binds, check_lines(args.source)) + busy_problems(paths, trace)
    print("".join(f"{problem}\n" for problem in problems[:20]), end="")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
