"""Running other programs, for the scripts, the benchmarks and the oracles."""

import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class CommandError(Exception):
    """A program failed. The message has its command line and its standard error."""


def output_of(
    *command: object, stdin: str = "", env: Mapping[str, str] | None = None, check: bool = True
) -> str:
    """The standard output of a command. With check=False, its exit status is ignored."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, input=stdin, env=env, capture_output=True, text=True, errors="replace"
    )
    if check and done.returncode:
        raise CommandError(f"{shlex.join(words)[:500]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def get_kernel(series: str, flavour: str) -> Path:
    """The folder of one of Debian's kernels, which is fetched if need be."""
    return Path(output_of(ROOT / "scripts/get-kernel", series, flavour).strip())
