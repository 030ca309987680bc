"""The two programs that are compared: building them, indexing with them and running them."""

import fcntl
import gzip
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from commands import ROOT, CommandError, output_of

RELEASED_COMMIT = "a48f4f51358a87529577d5be93d8caa17bb288fb"


@dataclass(frozen=True)
class Output:
    status: int
    stdout: str
    stderr: str


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def build_release() -> Path:
    """Builds the released commit under build/, once."""
    folder = ROOT / f"build/release-{RELEASED_COMMIT[:7]}"
    binary = folder / "build/dbgidx"
    with locked(folder):
        if binary.exists():
            return binary
        archive = folder.with_suffix(".tar")
        try:
            output_of("git", "-C", ROOT, "archive", "--output", archive, RELEASED_COMMIT)
        except (CommandError, FileNotFoundError):
            raise CommandError(
                f"the git history of {ROOT} does not have the released commit {RELEASED_COMMIT}\n"
                "  use a full clone ('git fetch --unshallow'), or give --released BINARY"
            ) from None
        print(f"building {folder.name}", file=sys.stderr)
        folder.mkdir(exist_ok=True)
        output_of("tar", "-xf", archive, "-C", folder)
        archive.unlink()
        # The settings of a make that runs this script must not reach this build.
        output_of("make", "-C", folder, f"-j{os.cpu_count()}", env={"PATH": os.environ["PATH"]})
    return binary


@dataclass(frozen=True)
class Program:
    """A dbgidx binary with a cache. If `saved` names a folder, outputs are kept there."""

    binary: Path
    cache: Path
    saved: Path | None = None

    def index(self, inputs: Sequence[Path]) -> None:
        """Makes the cache, unless it exists."""
        with locked(self.cache):
            if not self.cache.exists():
                print(f"indexing with {self.binary}", file=sys.stderr)
                partial = Path(f"{self.cache}.partial")
                output_of(self.binary, "add", "--cache", partial, *inputs)
                partial.rename(self.cache)

    def run(self, arguments: Sequence[str], stdin: str = "") -> Output:
        def execute() -> Output:
            done = subprocess.run(
                ["dbgidx", *arguments],
                executable=self.binary,
                env={"DBGIDX_CACHE": str(self.cache)},
                input=stdin,
                capture_output=True,
                text=True,
                errors="backslashreplace",
            )
            return Output(done.returncode, done.stdout, done.stderr.replace(str(self.cache), "DB"))

        return self.remember([*arguments, stdin], execute)

    def remember(self, key: Sequence[str], compute: Callable[[], Output]) -> Output:
        """The output that was saved under this key, or else the one that `compute` gives."""
        if not self.saved:
            return compute()
        path = self.saved / f"{digest(json.dumps(key).encode())}.gz"
        if path.exists():
            header, _, stdout = gzip.decompress(path.read_bytes()).decode().partition("\n")
            status, stderr = json.loads(header)
            return Output(status, stdout, stderr)
        output = compute()
        text = f"{json.dumps([output.status, output.stderr])}\n{output.stdout}"
        self.saved.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self.saved, delete=False) as file:
            file.write(gzip.compress(text.encode(), compresslevel=1))
        Path(file.name).rename(path)
        return output
