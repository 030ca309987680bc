#!/usr/bin/env python3
"""Boot a kernel with %path on many busy functions, and check that no path has a gap.

A gap means a hit that no jump leads to from the one before, so the blocks or the frames are wrong.
Among the functions are those with switch tables, static keys, fixups, .cold and .part code.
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
from count_calls import SCRIPT

FUNCTIONS = """
    do_fcntl do_vfs_ioctl sk_setsockopt do_dentry_open link_path_walk path_openat vfs_write
    filldir64 do_wait copy_process tcp_ack tcp_rcv_state_process __dev_queue_xmit ip_rcv_core
    __schedule iput dput do_sigaction pipe_write pipe_read shmem_get_folio_gfp seq_read_iter
    __sys_connect update_process_times scheduler_tick sched_tick do_mmap sys_wait4 sys_newuname
    vfs_unlink
""".split()  # noqa: SIM905
MAX_LINES = 500  # a longer path may have lost its middle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("kernel", type=Path, help="a folder from get-kernel")
    args = parser.parse_args()

    specs = [f"?vmlinux:{name}%path" for name in FUNCTIONS]
    with tempfile.NamedTemporaryFile("w") as lines:
        lines.write(definitions := output_of(args.dbgidx, "probe", *specs))
        lines.flush()
        boot = [ROOT / "scripts/boot-check", args.kernel / "vmlinuz", lines.name, "--skip-alone"]
        report = output_of(*boot, "--run", "ip link set lo up;" + SCRIPT, "--timeout", "3000")
    trace = "".join(re.findall(r"^trace\t(.*\n)", report, re.M))
    decode = [args.dbgidx, "decode", "--json", *(word for spec in specs for word in ("-e", spec))]
    paths = [json.loads(line) for line in output_of(*decode, stdin=trace).splitlines()]
    gaps = [path for path in paths if None in path["lines"] and len(path["lines"]) < MAX_LINES]
    returns = len(re.findall(r"__path(?:_\d+)?: \(", trace))
    functions = Counter(path["function"] for path in paths)
    print(
        f"{definitions.count(chr(10))} probes, {len(functions)} functions ran: "
        f"{len(paths)} paths of {returns} returns, {len(gaps)} with a gap"
    )
    print("".join(f"{path}\n" for path in {x["function"]: x for x in gaps}.values()), end="")
    return int(bool(gaps) or len(functions) < 15 or not 0.99 * returns <= len(paths) <= returns)


if __name__ == "__main__":
    sys.exit(main())
