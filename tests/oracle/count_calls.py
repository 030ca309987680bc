#!/usr/bin/env python3
"""Boot a kernel, and check that FUNC%call has the hits of a probe on FUNC, with the same values.

The functions are among those that the workload reaches, and whose address the source never takes.
One that this kernel lacks, or that has a site or a caller that is refused, is passed over. Inlined
copies are left out, as both specs would give them the same lines.

Exits 1 if a count or a value differs, or if fewer than 20 functions ran.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import ROOT, output_of

# Among them are clones, targets of tail calls, and functions with arguments on the stack.
FUNCTIONS = """
    vfs_read vfs_write ksys_read ksys_write do_sys_openat2 do_filp_open path_openat link_path_walk
    walk_component lookup_fast may_open do_dentry_open vfs_statx iterate_dir filename_lookup
    path_lookupat do_mkdirat do_unlinkat do_renameat2 do_linkat do_symlinkat do_truncate
    do_mmap mmap_region vm_mmap_pgoff ksys_mmap_pgoff kernel_clone copy_process do_execveat_common
    bprm_execve do_group_exit do_wait do_pipe2 ksys_dup3 do_fcntl __sys_socket __sys_bind
    __sys_connect __sys_sendto __ip_append_data ip_make_skb ip_route_output_key_hash_rcu tcp_connect
    tcp_write_xmit __tcp_transmit_skb __inet_lookup_established path_mount
""".split()  # noqa: SIM905

WORKLOAD = """
mkdir /work && mount -t tmpfs none /work && cd /work
mkdir a && echo text >a/c && ln a/c d && ln -s d e && mv d f && truncate -s 2 f
cat a/c | wc -c; ls -l . >list; rm -r a; nslookup name 127.0.0.1 & sleep 0.2; kill $!
ping -c 1 127.0.0.1; nc -l -p 7000 <list >copy & sleep 0.3; nc 127.0.0.1 7000 <list; kill $!; wait
"""
# Only the workload's tasks count, and they start and end while every probe is on.
SCRIPT = f"""cd /sys/kernel/tracing; echo 0 >tracing_on; true & wait
    echo "common_pid > $!" >events/probe/filter; echo >trace; echo 1 >tracing_on
    ({WORKLOAD}) >/dev/null 2>&1"""


def plan(dbgidx: str, specs: list[str]) -> list[list[dict]]:
    """The sites of each spec; none if one is refused."""
    command = [dbgidx, "probe", "--json", "-m", "vmlinux", "--no-inlines", *specs]
    probes = json.loads(output_of(*command, check=False))["kernels"][0]["probes"]
    return [[] if any(x["refused"] for x in spec["sites"]) else spec["sites"] for spec in probes]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbgidx")
    parser.add_argument("kernel", type=Path, help="a folder from get-kernel")
    args = parser.parse_args()

    entries = plan(args.dbgidx, [f"entry_{name}={name} $params" for name in FUNCTIONS])
    calls = plan(args.dbgidx, [f"call_{name}={name}%call $params" for name in FUNCTIONS])
    chosen = {
        name: entry + call
        for name, entry, call in zip(FUNCTIONS, entries, calls, strict=True)
        if entry and call and len(call) <= 12
    }
    owners = {x["event"].split("/")[1]: name for name, sites in chosen.items() for x in sites}
    with tempfile.NamedTemporaryFile("w") as lines:
        lines.write("".join(f"{x['definition']}\n" for sites in chosen.values() for x in sites))
        lines.flush()
        boot = [ROOT / "scripts/boot-check", args.kernel / "vmlinuz", lines.name, "--skip-alone"]
        report = output_of(*boot, "--run", "ip link set lo up;" + SCRIPT, "--timeout", "1200")

    hits: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for pid, event, values in re.findall(r"^trace\t.*?-(\d+) .*: (\w+): \(.*?\)(.*)", report, re.M):
        hits[owners[event], event.split("_")[0]][pid, values] += 1
    ran = [name for name in chosen if hits[name, "entry"]]
    differing = [name for name in chosen if hits[name, "entry"] != hits[name, "call"]]
    for name in differing:
        entry, call = hits[name, "entry"], hits[name, "call"]
        print(f"{name}: {entry.total()} at the entry, {call.total()} at calls")
        print(f"  only at the entry: {list(entry - call)[:2]}")
        print(f"  only at calls: {list(call - entry)[:2]}")
    sites = [x for name in ran for x in chosen[name] if x.get("call")]
    tails = sum(x["call"] == "tail" for x in sites)
    print(
        f"{len(ran)} functions ran, {sum(hits[name, 'entry'].total() for name in ran)} times; "
        f"{len(differing)} differ. Of {len(sites)} calls, {tails} "
        f"are tail calls and {sum('(%sp)' in x['definition'] for x in sites)} read the stack"
    )
    return int(len(ran) < 20 or bool(differing))


if __name__ == "__main__":
    sys.exit(main())
