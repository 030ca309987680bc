"""The rows of the table: what each one compares, its limit and its goal."""

from collections.abc import Callable, Iterator

from .inputs import Kernel
from .jobs import ARGUMENT_SPEC, MODULE_STRUCT_SPEC, NAME_SPEC, Jobs
from .measure import Job, find_tool
from .script import script
from .sharing import sharing
from .table import MB, Bound, Row, at_most, bytes_row, duration, size, speedup, times

# How much more a unit of work may cost at ten times the size, and still count as linear.
LINEAR_SLACK = 1.25


def vmlinux(jobs: Jobs) -> Iterator[Row]:
    ours, pahole, gsym = jobs.add_vmlinux, jobs.pahole(), jobs.gsymutil()
    yield times("`add vmlinux`", ours.seconds, "`pahole -j`", pahole.seconds, limit=1)
    yield times("`add vmlinux`", ours.seconds, "`llvm-gsymutil`", gsym.seconds, 0.8, 0.5)
    yield bytes_row("its peak memory", ours.peak_bytes, "`pahole -j`", pahole.peak_bytes, 1000,
                    at_most(ours.peak_bytes / pahole.peak_bytes, 1))
    cache = jobs.size_of("vmlinux.db")
    yield bytes_row("its cache", cache, "GSYM plus BTF", jobs.size_of("gsym") + jobs.size_of("btf"),
                    45, at_most(cache / MB, 30, " MB"))


def vmlinuz(jobs: Jobs) -> Iterator[Row]:
    ours = jobs.measure(jobs.add("vmlinuz.db", jobs.kernel.vmlinuz))
    yield times("`add vmlinuz`", ours.seconds, "its vmlinux", jobs.add_vmlinux.seconds, 0.5, 0.25)
    yield bytes_row("its cache", jobs.size_of("vmlinuz.db"), "that of its vmlinux",
                    jobs.size_of("vmlinux.db"), 20)


def tree(jobs: Jobs) -> Iterator[Row]:
    yield times(f"`add` of the debug tree ({jobs.kernel.module_count:,} modules)",
                jobs.add_tree.seconds, "vmlinux alone", jobs.add_vmlinux.seconds, 4, 3)
    percent = 100 * jobs.size_of("tree.db") / jobs.kernel.tree_bytes
    yield Row("its cache", size(jobs.size_of("tree.db")),
              f"the tree: {size(jobs.kernel.tree_bytes)}", f"{percent:.1f}%",
              at_most(percent, 8, "%"), at_most(percent, 5, "%"))


def deb(jobs: Jobs) -> Iterator[Row]:
    ours = jobs.measure(jobs.add("deb.db", jobs.kernel.deb)).seconds
    unpack = jobs.measure(Job([find_tool("dpkg-deb"), "--fsys-tarfile", jobs.kernel.deb])).seconds
    allowed = (1.3 * unpack + jobs.add_tree.seconds) / unpack
    yield times("`add` of the debug `.deb`", ours, "`dpkg-deb --fsys-tarfile`", unpack,
                round(allowed, 2), 1.1)


def again(jobs: Jobs) -> Iterator[Row]:
    first = jobs.add_tree.seconds
    second = jobs.measure(Job(jobs.add("tree.db", jobs.kernel.tree).words)).seconds
    percent = 100 * second / first
    yield Row("`add` of the tree again", duration(second), f"the first time: {duration(first)}",
              f"{percent:.1f}%", at_most(percent, 2, "%"))


def cores(jobs: Jobs) -> Iterator[Row]:
    for what, path, limit in (("vmlinux", jobs.kernel.vmlinux, None),
                              ("the tree", jobs.kernel.tree, 1.7)):
        one, two = (jobs.measure(jobs.add("cores.db", "-j", n, path)).seconds for n in "12")
        yield speedup(f"`add -j 2` of {what}", two, "`-j 1`", one, limit, 1.9)


def probe(jobs: Jobs) -> Iterator[Row]:
    name, ours, module = jobs.brief(
        *(jobs.query("probe", spec) for spec in (NAME_SPEC, ARGUMENT_SPEC, MODULE_STRUCT_SPEC)))
    perf = jobs.perf_arguments
    for work, cost, peer in (("of one name", name, jobs.perf_name), ("with arguments", ours, perf),
                             ("through a module's struct", module, perf)):
        yield speedup(f"`probe` {work}", cost.seconds, "`perf probe -D`", peer.seconds, 300, 600)
    yield bytes_row("its peak memory", ours.peak_bytes, "`perf probe -D`", perf.peak_bytes, 20)


def uncached(jobs: Jobs) -> Iterator[Row]:
    ours = jobs.measure(Job([jobs.dbgidx, "probe", "--cache", jobs.work / "none.db", "-k",
                             jobs.kernel.vmlinux, ARGUMENT_SPEC]))
    yield times("`probe` of a vmlinux that is not cached", ours.seconds, "`perf probe -D`",
                jobs.perf_arguments.seconds, 1.5, 1)


def globs(jobs: Jobs) -> Iterator[Row]:
    one, many = (jobs.measure(jobs.query("probe", *(f"*_nosuch{i}" for i in range(count)),
                                         worst_status=1)) for count in (1, 30))
    yield times("30 globs that start with `*`", many.seconds, "one", one.seconds, 3)


def memory(jobs: Jobs) -> Iterator[Row]:
    peak = jobs.measure(jobs.query("probe", "* $vars")).peak_bytes
    yield Row("peak memory of `probe '* $vars'`", size(peak), "", "",
              at_most(peak / MB, 500, " MB"), at_most(peak / MB, 200, " MB"))
    words = "probe", "--format=matrix", "[a-c]*"
    one = jobs.measure(jobs.query(*words, cache=jobs.fleet_cache))
    every = jobs.measure(Job([jobs.dbgidx, *words, "--cache", jobs.fleet_cache, "--all-kernels"]))
    yield Row(f"peak memory with `--all-kernels`, of {jobs.fleet_size}", size(every.peak_bytes),
              f"one: {size(one.peak_bytes)}", f"{every.peak_bytes / one.peak_bytes:.2f}x",
              at_most(every.peak_bytes / one.peak_bytes, LINEAR_SLACK))


def diff(jobs: Jobs) -> Iterator[Row]:
    spec = "[a-c]* $params"
    older, cache = jobs.upgrade_cache
    kernels = older, jobs.kernel.release
    both = jobs.measure(Job([jobs.dbgidx, "diff", "--cache", cache, *kernels, spec],
                            worst_status=1)).peak_bytes
    larger = max(jobs.measure(Job([jobs.dbgidx, "probe", "--cache", cache, "-k", kernel,
                                   "--format=matrix", spec])).peak_bytes for kernel in kernels)
    yield Row(f"peak memory of `diff` from {older}", size(both),
              f"`probe` of the larger: {size(larger)}", f"{both / larger:.2f}x",
              at_most(both / larger, LINEAR_SLACK))


def callers(jobs: Jobs) -> Iterator[Row]:
    for name in NAME_SPEC, "kernel_write":
        ours, theirs = jobs.brief(jobs.query("callers", name), jobs.query("probe", name))
        yield times(f"`callers {name}`", ours.seconds, "its `probe`", theirs.seconds, 3)


def types(jobs: Jobs) -> Iterator[Row]:
    operands = "tcp_sock", "tcp_sock.bytes_acked", "skb_drop_reason"
    name, *costs = jobs.brief(jobs.query("probe", NAME_SPEC),
                              *(jobs.query("type", operand) for operand in operands))
    for operand, cost in zip(operands, costs, strict=True):
        yield times(f"`type {operand}`", cost.seconds, "`probe` of one name", name.seconds, 3)


def decode(jobs: Jobs) -> Iterator[Row]:
    few, many = 100_000, 1_000_000
    small = jobs.measure(jobs.decode(few))
    for command in "decode", "decode --json":
        large = jobs.measure(jobs.decode(many, *command.split()[1:]))
        rate = many / large.seconds
        yield Row(f"`{command}` of {many:,} events", duration(large.seconds), "",
                  f"{rate:,.0f} a second", Bound("≥ 200,000", rate >= 200_000))
    growth = large.peak_bytes / small.peak_bytes
    yield Row("its peak memory", size(large.peak_bytes), f"{few:,}: {size(small.peak_bytes)}",
              f"{growth:.2f}x", at_most(growth, 1.1))


def names(jobs: Jobs) -> Iterator[Row]:
    yield times(f"`probe -f` of all {len(jobs.function_names):,} names",
                jobs.probe_file(jobs.function_names).seconds, "one perf query",
                jobs.perf_name.seconds, 15, 5)


def where(jobs: Jobs) -> Iterator[Row]:
    sample = jobs.kernel.random_addresses(100_000)
    addresses = jobs.write("addresses.txt", sample)
    ours = jobs.measure(jobs.query("where", "-f", addresses))
    theirs = jobs.measure(Job([find_tool("llvm-symbolizer"), f"--obj={jobs.kernel.vmlinux}"],
                              stdin=addresses))
    yield speedup("`where -f` of 100,000 addresses", ours.seconds, "`llvm-symbolizer`",
                  theirs.seconds, 1, 5)
    yield times("`where -f` of 100,000 addresses", ours.seconds, "`llvm-gsymutil`",
                jobs.gsym_lookups(sample).seconds, 0.67, 0.33)


def specs(jobs: Jobs) -> Iterator[Row]:
    few, many = (jobs.probe_file(jobs.distinct_specs(count)) for count in (10_000, 100_000))
    yield times("`probe -f` of 100,000 specs", many.seconds, "10,000", few.seconds,
                10 * LINEAR_SLACK)


def fleet(jobs: Jobs) -> Iterator[Row]:
    alone, among = jobs.brief(jobs.query("probe", ARGUMENT_SPEC),
                              jobs.query("probe", ARGUMENT_SPEC, cache=jobs.fleet_cache))
    yield times(f"`probe` in a cache of {jobs.fleet_size} kernels", among.seconds, "of one",
                alone.seconds, 1.2)


def full(jobs: Jobs) -> Iterator[Row]:
    small, kernel = jobs.add_tree, Kernel.fetch("amd64")
    large = jobs.measure(jobs.add("full.db", kernel.tree))
    growth = kernel.tree_bytes / jobs.kernel.tree_bytes
    yield times(f"`add` of the full flavour ({kernel.module_count:,} modules, {growth:.1f}x the "
                "bytes)", large.seconds, "cloud", small.seconds, round(growth * LINEAR_SLACK, 1))
    yield bytes_row("its peak memory", large.peak_bytes, "cloud", small.peak_bytes, None)


ROWS: dict[str, Callable[[Jobs], Iterator[Row]]] = {
    rows.__name__: rows
    for rows in (vmlinux, vmlinuz, tree, deb, again, cores, probe, uncached, globs, memory, diff,
                 callers, types, decode, names, where, specs, fleet, sharing, full, script)
}
DEFAULT_ROWS = [name for name in ROWS if name not in ("full", "script")]
