"""What a second point release costs in a cache that has the first."""

import shutil
from collections.abc import Iterator

from commands import ROOT, get_kernel, output_of

from .inputs import DEBUG_TREE
from .jobs import ARGUMENT_SPEC, Jobs
from .measure import Job, run_once
from .table import Row, at_most, size, times

FIRST = "6.1.0-50-cloud-amd64"


def sharing(jobs: Jobs) -> Iterator[Row]:
    first = output_of(ROOT / "scripts/get-kernel", FIRST).strip()
    second = get_kernel("6.1", "cloud-amd64")
    run_once(jobs.add("first.db", f"{first}/{DEBUG_TREE}"))
    run_once(jobs.add("second.db", second / DEBUG_TREE))
    shutil.copy(jobs.work / "first.db", jobs.work / "both.db")
    run_once(Job(jobs.add("both.db", second / DEBUG_TREE).words))

    before = jobs.size_of("first.db")
    growth = jobs.size_of("both.db") - before
    percent = 100 * growth / before
    yield Row(f"a second point release with its modules ({second.name})", size(growth),
              f"{FIRST}: {size(before)}", f"{percent:.0f}%",
              at_most(percent, 60, "%"), at_most(percent, 35, "%"))

    alone, beside = jobs.brief(*(
        Job([jobs.dbgidx, "probe", ARGUMENT_SPEC, "--cache", jobs.work / cache, "-k", second.name])
        for cache in ("second.db", "both.db")))
    yield times("its `probe` with arguments", beside.seconds, "in a cache of its own",
                alone.seconds, goal=1.2)
