"""The rows of the table: what each one compares, its limit and its goal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .inputs import Kernel
from .jobs import ARGUMENT_SPEC, NAME_SPEC, Jobs
from .measure import Job, find_tool
from .sharing import sharing

MB = 10**6
# How much more a unit of work may cost at ten times the size, and still count as linear.
LINEAR_SLACK = 1.25


@dataclass(frozen=True)
class Bound:
    text: str
    is_met: bool


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    compared_with: str
    ratio: str
    limit: Bound | None = None
    goal: Bound | None = None

    def markdown(self) -> str:
        bounds = [f"{bound.text}: {'met' if bound.is_met else '**missed**'}" if bound else ""
                  for bound in (self.limit, self.goal)]
        cells = [self.work, self.ours, self.compared_with, self.ratio, *bounds]
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def size(count: float) -> str:
    return f"{count / MB:,.1f} MB" if count < 100 * MB else f"{count / MB:,.0f} MB"


def at_most(value: float, limit: float | None, unit: str = "x") -> Bound | None:
    return None if limit is None else Bound(f"≤ {limit:g}{unit}", value <= limit)


def at_least(value: float, limit: float | None) -> Bound | None:
    return None if limit is None else Bound(f"≥ {limit:g}x", value >= limit)


def times(work: str, ours: float, peer: str, theirs: float, limit: float | None = None,
          goal: float | None = None) -> Row:
    """How many times as long as its peer a job takes."""
    ratio = ours / theirs
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.2f}x",
               at_most(ratio, limit), at_most(ratio, goal))


def speedup(work: str, ours: float, peer: str, theirs: float, limit: float,
            goal: float | None = None) -> Row:
    ratio = theirs / ours
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}",
               f"{ratio:.{2 if ratio < 10 else 0}f}x faster", at_least(ratio, limit),
               at_least(ratio, goal))


def bytes_row(work: str, ours: int, peer: str, theirs: int, limit_mb: float | None,
              goal: Bound | None = None) -> Row:
    return Row(work, size(ours), f"{peer}: {size(theirs)}", f"{ours / theirs:.2f}x",
               at_most(ours / MB, limit_mb, " MB"), goal)


def vmlinux(jobs: Jobs) -> Iterator[Row]:
    ours, pahole, gsym = jobs.add_vmlinux, jobs.pahole(), jobs.gsymutil()
    yield times("`add vmlinux`", ours.seconds, "`pahole -j`", pahole.seconds, limit=1)
    yield times("`add vmlinux`", ours.seconds, "`llvm-gsymutil`", gsym.seconds, goal=1)
    yield bytes_row("its peak memory", ours.peak_bytes, "`pahole -j`", pahole.peak_bytes, 1000,
                    at_most(ours.peak_bytes / pahole.peak_bytes, 1))
    cache = jobs.size_of("vmlinux.db")
    yield bytes_row("its cache", cache, "GSYM plus BTF", jobs.size_of("gsym") + jobs.size_of("btf"),
                    45, at_most(cache / MB, 25, " MB"))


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
    for what, path in ("vmlinux", jobs.kernel.vmlinux), ("the tree", jobs.kernel.tree):
        one, two = (jobs.measure(jobs.add("cores.db", "-j", n, path)).seconds for n in "12")
        yield speedup(f"`add -j 2` of {what}", two, "`-j 1`", one, 1.7, 1.9)


def probe(jobs: Jobs) -> Iterator[Row]:
    name, ours = jobs.brief(jobs.query("probe", NAME_SPEC), jobs.query("probe", ARGUMENT_SPEC))
    perf = jobs.perf(ARGUMENT_SPEC)
    yield speedup("`probe` of one name", name.seconds, "`perf probe -D`", jobs.perf_name.seconds,
                  100)
    yield speedup("`probe` with arguments", ours.seconds, "`perf probe -D`", perf.seconds, 100, 300)
    yield bytes_row("its peak memory", ours.peak_bytes, "`perf probe -D`", perf.peak_bytes, 20)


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
    addresses = jobs.write("addresses.txt", jobs.kernel.random_addresses(100_000))
    ours = jobs.measure(jobs.query("where", "-f", addresses))
    theirs = jobs.measure(Job([find_tool("llvm-symbolizer"), f"--obj={jobs.kernel.vmlinux}"],
                              stdin=addresses))
    yield speedup("`where -f` of 100,000 addresses", ours.seconds, "`llvm-symbolizer`",
                  theirs.seconds, 1, 5)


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
    for rows in (vmlinux, vmlinuz, tree, deb, again, cores, probe, callers, types, decode, names,
                 where, specs, fleet, sharing, full)
}
DEFAULT_ROWS = [name for name in ROWS if name != "full"]
