"""The benchmark's inputs: a real kernel, and files made from it."""

import mmap
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from commands import get_kernel, output_of

from .measure import find_tool

DEBUG_TREE = "root/usr/lib/debug"
# The header of a note with a 20-byte GNU build-id, in a little-endian file.
BUILD_ID_NOTE = b"\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0"


def warm(files: list[Path]) -> None:
    """Brings files into the page cache."""
    for path in files:
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass


def files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]


def offsets_of(wanted: bytes, data: mmap.mmap) -> Iterator[int]:
    offset = -1
    while (offset := data.find(wanted, offset + 1)) >= 0:
        yield offset


class Kernel:
    """A folder from scripts/get-kernel."""

    def __init__(self, folder: Path) -> None:
        self.release = folder.name
        self.vmlinux = (folder / "vmlinux").resolve()
        self.vmlinuz = (folder / "vmlinuz").resolve()
        self.tree = folder / DEBUG_TREE
        self.deb = folder / "debs" / min(path.name for path in folder.glob("debs/*-dbg_*.deb"))
        self.files = files_under(self.tree)
        self.tree_bytes = sum(path.stat().st_size for path in self.files)
        self.module_count = sum(path.suffix == ".ko" for path in self.files)
        warm([*self.files, self.deb, self.vmlinuz])

    @staticmethod
    def fetch(flavour: str) -> "Kernel":
        return Kernel(get_kernel("6.12", flavour))

    def random_addresses(self, count: int) -> list[str]:
        """Link-time addresses, spread evenly over the bytes of all functions."""
        symbols = output_of(find_tool("nm"), "-S", self.vmlinux)
        rows = [line.split() for line in symbols.splitlines()]
        functions = [(int(row[0], 16), int(row[1], 16))
                     for row in rows if len(row) == 4 and row[2] in "tT"]
        rng = random.Random(1)
        chosen = rng.choices(functions, weights=[size for _, size in functions], k=count)
        return [hex(start + rng.randrange(size)) for start, size in chosen]

    def relabeled_copies(self, count: int, work: Path) -> Iterator[Path]:
        """Copies of the debug tree, one at a time, each with its own release and build-ids."""
        copy = Path(shutil.copytree(self.tree, work / "copy", symlinks=True))
        release = self.release.encode()
        id_offsets = {}
        for path in files_under(copy):
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
                id_offsets[path.relative_to(copy)] = [
                    *(at + len(BUILD_ID_NOTE) for at in offsets_of(BUILD_ID_NOTE, data)),
                    *(at + len(release) - 3 for at in offsets_of(release, data))]
        try:
            for number in range(count):
                # A file that comes from a known path would supersede the last one.
                copy = copy.rename(work / f"copy-{number}")
                for name, offsets in id_offsets.items():
                    with (copy / name).open("r+b") as writable:
                        for offset in offsets:
                            writable.seek(offset)
                            writable.write(b"%03d" % number)
                yield copy
        finally:
            shutil.rmtree(copy)
