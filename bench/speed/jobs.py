"""The commands that are measured. A command that several rows need is run once."""

import json
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from commands import get_kernel, output_of

from .inputs import DEBUG_TREE, Kernel
from .measure import Cost, Job, find_tool, measure, measure_brief, run_once

NAME_SPEC = "vfs_read"
ARGUMENT_SPEC = "vfs_read count file->f_inode->i_ino"
# Only a module defines the struct that this member points at.
MODULE_STRUCT_SPEC = "dev_open dev->tipc_ptr->mtu"
GSYMUTIL = "llvm-gsymutil-19"
# Specs, each with the fields that the kernel prints for a hit.
TRACED = {
    "tcp_connect sk->__sk_common.skc_daddr:ipv4 sk->__sk_common.skc_dport":
        "skc_daddr=50463103 skc_dport=37151",
    "sk_skb_reason_drop reason skb->len": "reason=3 len=1480",
    "vfs_read count file->f_path.dentry->d_name.name:string": 'count=4096 name="libc.so.6"',
}


class Jobs:
    def __init__(self, dbgidx: Path, kernel: Path | None, work: Path, runs: int,
                 fleet_size: int) -> None:
        self.dbgidx = dbgidx
        self.kernel = Kernel(kernel.resolve()) if kernel else Kernel.fetch("cloud-amd64")
        self.work = work
        self.runs = runs
        self.fleet_size = fleet_size

    def measure(self, job: Job) -> Cost:
        return measure(job, self.runs)

    def write(self, name: str, lines: list[str]) -> Path:
        (self.work / name).write_text("".join(line + "\n" for line in lines))
        return self.work / name

    # Indexing

    def add(self, cache: str, *words: str | Path) -> Job:
        path = self.work / cache
        return Job([self.dbgidx, "add", "--cache", path, *words], creates=path)

    def size_of(self, cache: str) -> int:
        return (self.work / cache).stat().st_size

    @cached_property
    def add_vmlinux(self) -> Cost:
        return self.measure(self.add("vmlinux.db", self.kernel.vmlinux))

    @cached_property
    def add_tree(self) -> Cost:
        return self.measure(self.add("tree.db", self.kernel.tree))

    @cached_property
    def tree_cache(self) -> Path:
        if not (self.work / "tree.db").exists():
            run_once(self.add("tree.db", self.kernel.tree))
        return self.work / "tree.db"

    @cached_property
    def fleet_cache(self) -> Path:
        cache, partial = self.work / f"fleet-{self.fleet_size}.db", self.work / "partial.db"
        if not cache.exists():
            run_once(self.add(partial.name, self.kernel.tree))
            for tree in self.kernel.relabeled_copies(self.fleet_size - 1, self.work):
                run_once(Job(self.add(partial.name, tree).words))
            partial.rename(cache)
        return cache

    @cached_property
    def upgrade_cache(self) -> tuple[str, Path]:
        """The release of the newest 6.1, and a cache of its tree and the kernel's."""
        older, cache = get_kernel("6.1", "cloud-amd64"), self.work / "upgrade.db"
        if not cache.exists():
            run_once(self.add("partial.db", older / DEBUG_TREE, self.kernel.tree))
            (self.work / "partial.db").rename(cache)
        return older.name, cache

    def pahole(self) -> Cost:
        btf = self.work / "btf"
        return self.measure(Job([find_tool("pahole"), "-j", f"--btf_encode_detached={btf}",
                                 self.kernel.vmlinux], creates=btf))

    def gsymutil(self) -> Cost:
        gsym = self.work / "gsym"
        return self.measure(Job([find_tool(GSYMUTIL), "--convert",
                                 self.kernel.vmlinux, "-o", gsym], creates=gsym))

    def gsym_lookups(self, addresses: list[str]) -> Cost:
        gsym = self.work / "gsym"
        if not gsym.exists():
            run_once(Job([find_tool(GSYMUTIL), "--convert", self.kernel.vmlinux, "-o", gsym]))
        lines = self.write("gsym.txt", [f"{address} {gsym}" for address in addresses])
        return self.measure(Job([find_tool(GSYMUTIL), "--addresses-from-stdin"], stdin=lines))

    # Queries

    def query(self, *words: str | Path, cache: Path | None = None, worst_status: int = 0) -> Job:
        options = ["--cache", str(cache or self.tree_cache), "-k", self.kernel.release]
        return Job([self.dbgidx, *words, *options], worst_status=worst_status)

    def brief(self, *jobs: Job) -> list[Cost]:
        return measure_brief(jobs, self.runs * 100)

    def perf(self, spec: str) -> Cost:
        # These keep perf away from the host's tracefs.
        tracing = self.work / "tracing"
        tracing.mkdir(exist_ok=True)
        environment = dict.fromkeys(["TRACEFS_PATH", "DEBUGFS_PATH", "HOME"], str(tracing))
        return self.measure(Job([find_tool("perf"), "probe", "-k", self.kernel.vmlinux, "-D", spec],
                                environment=environment))

    @cached_property
    def perf_name(self) -> Cost:
        return self.perf(NAME_SPEC)

    @cached_property
    def perf_arguments(self) -> Cost:
        return self.perf(ARGUMENT_SPEC)

    @cached_property
    def function_names(self) -> list[str]:
        listing = output_of(*self.query("funcs", "--all", "-m", "vmlinux").words)
        return sorted({line.split()[0] for line in listing.splitlines()})

    def probe_file(self, specs: list[str]) -> Cost:
        """Some functions have no site that loads, so status 1 is expected."""
        path = self.write("specs.txt", specs)
        return self.measure(self.query("probe", "-m", "vmlinux", "-f", path, worst_status=1))

    def decode(self, count: int, *options: str) -> Job:
        plan = json.loads(output_of(*self.query("probe", "--json", *TRACED).words))
        hits = []
        for probe, fields in zip(plan["kernels"][0]["probes"], TRACED.values(), strict=True):
            site = probe["sites"][0]
            where = self.query("where", f"{site['symbol']}+{site['offset']}")
            place = output_of(*where.words).split(":")[0]
            hits.append(f"{site['event'].split('/')[1]}: ({place}) {fields}")
        lines = [f"{'curl':>16}-{i % 9999:<7} [001] d..1. {i / 1000:12.6f}: {hit}"
                 for i, hit in enumerate(islice(cycle(hits), count))]
        return self.query("decode", *options, "-f", self.write("traced.txt", list(TRACED)),
                          self.write("trace.txt", lines))

    def distinct_specs(self, count: int) -> list[str]:
        """10,000 names over and over under new events, so that any count has the same mix."""
        names = self.function_names[::max(1, len(self.function_names) // 10_000)][:10_000]
        return [f"event{i}={name}" for i, name in enumerate(islice(cycle(names), count))]
