"""What the generated script costs in a guest, beside the kernel's own work for the same probes."""

from collections.abc import Iterator
from itertools import pairwise

from booting.guest import Guest
from booting.modules import BootError
from commands import CommandError, output_of

from .jobs import Jobs
from .table import Row, times

PROBES = 2000
# A guest without a network or a disk calls none of these, so no time goes into hits.
FAMILIES = "devlink", "ethnl", "ext4", "fib", "inet", "ip", "ip6", "nf", "tcp", "udp", "xfrm"
ACTIONS = "apply", "status", "remove", "print"
STEPS = {
    "floor apply": "sh /files/floor-apply.sh",
    "floor remove": "sh /files/floor-remove.sh",
    **{action: f"sh /files/probes.sh {action}" for action in ACTIONS},
}


def probe(jobs: Jobs, specs: list[str], *options: str) -> list[str]:
    path = jobs.write("specs.txt", specs)
    query = jobs.query("probe", "-m", "vmlinux", "--no-inlines", "-f", path, *options)
    return output_of(*query.words).splitlines()


def event_of(line: str) -> str:
    return line.split()[0].split(":")[1]


def choose_specs(jobs: Jobs) -> list[str]:
    """Functions that have one line each."""
    lines = probe(jobs, [f"{family}_*" for family in FAMILIES])
    events = [event_of(line) for line in lines]
    names = [event.split("/")[1] for event in events if events.count(event) == 1]
    if len(names) < PROBES:
        raise CommandError(f"only {len(names)} functions were found for the script")
    return [f"{name} $params" for name in names[:PROBES]]


def define(lines: list[str]) -> list[str]:
    return [f"echo '{line}' >>kprobe_events" for line in lines]


def switch(events: list[str], state: int) -> list[str]:
    return [f"echo {state} >events/{event}/enable" for event in events]


def time_steps(jobs: Jobs) -> dict[str, float]:
    specs = choose_specs(jobs)
    lines = probe(jobs, specs)
    events = [event_of(line) for line in lines]
    removals = [f"-:{event}" for event in events]
    # A floor is the writes alone, with no loop and no check.
    files = [jobs.write("probes.sh", probe(jobs, specs, "--format=script")),
             jobs.write("floor-apply.sh", ["set -e", *define(lines), *switch(events, 1)]),
             jobs.write("floor-remove.sh", ["set -e", *switch(events, 0), *define(removals)])]
    clock = "cut -d ' ' -f 1 /proc/uptime"
    # Each removal empties the buffer, so that has the kernel's default size.
    run = ["set -e", "cd /sys/kernel/tracing", "echo 1408 >buffer_size_kb", clock,
           *(f"{command} >/dev/null; {clock}" for command in STEPS.values())]
    guest = Guest(jobs.kernel.vmlinuz, files=files, timeout=3000, counts_instructions=True)
    try:
        rows = guest.ask([], run="\n".join(run))
        clocks = [float(row.removeprefix("run\t")) for row in rows]
        return dict(zip(STEPS, (end - start for start, end in pairwise(clocks)), strict=True))
    except (BootError, ValueError) as error:
        raise CommandError(f"the script failed in its guest: {error}") from None


def script(jobs: Jobs) -> Iterator[Row]:
    seconds = time_steps(jobs)
    yield times(f"the script's `apply` of {PROBES:,} probes, in a guest", seconds["apply"],
                "its writes alone", seconds["floor apply"], 1.25)
    yield times("its `remove`", seconds["remove"], "its writes alone",
                seconds["floor remove"], 1.25)
    for action in "status", "print":
        yield times(f"its `{action}`", seconds[action], "the writes of `apply`",
                    seconds["floor apply"], 0.25)
