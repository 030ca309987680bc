"""Times whole processes."""

import os
import shlex
import shutil
import statistics
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from commands import CommandError

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Job:
    words: Words
    stdin: Path = Path(os.devnull)
    creates: Path | None = None  # removed before each run
    environment: Mapping[str, str] = field(default_factory=dict)
    worst_status: int = 0


def find_tool(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise CommandError(f"{names[0]} is missing: run scripts/install-packages bench")


def run_once(job: Job, wrapper: Words = ()) -> float:
    """Runs a job with its output thrown away, and gives its wall time."""
    words = [str(word) for word in (*wrapper, *job.words)]
    environment = {**os.environ, "DEBUGINFOD_URLS": "", **job.environment}
    if job.creates:
        job.creates.unlink(missing_ok=True)
    with tempfile.TemporaryFile() as errors:
        streams = [(os.POSIX_SPAWN_OPEN, 0, str(job.stdin), os.O_RDONLY, 0),
                   (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                   (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)]
        start = time.perf_counter()
        child = os.posix_spawn(words[0], words, environment, file_actions=streams)
        _, status = os.waitpid(child, 0)
        seconds = time.perf_counter() - start
        if not 0 <= os.waitstatus_to_exitcode(status) <= job.worst_status:
            errors.seek(0)
            said = errors.read()[-2000:].decode(errors="replace")
            raise CommandError(f"{shlex.join(words)} failed:\n{said}")
    return seconds


def run_with_memory(job: Job) -> Cost:
    # A child of this process would start with Python's own peak, so GNU time starts the job.
    with tempfile.NamedTemporaryFile("r") as report:
        seconds = run_once(job, [find_tool("time"), "--format=%M", f"--output={report.name}"])
        return Cost(seconds, int(report.read().split()[-1]) * 1024)


def measure(job: Job, runs: int) -> Cost:
    costs = [run_with_memory(job) for _ in range(runs)]
    return Cost(statistics.median(cost.seconds for cost in costs),
                max(cost.peak_bytes for cost in costs))


def measure_brief(jobs: Sequence[Job], runs: int) -> list[Cost]:
    """For jobs of milliseconds: no wrapper is timed, and they alternate so drift hits all."""
    peaks = [run_with_memory(job).peak_bytes for job in jobs]
    rounds = [[run_once(job) for job in jobs] for _ in range(runs)]
    return [Cost(statistics.median(times[i] for times in rounds), peak)
            for i, peak in enumerate(peaks)]
