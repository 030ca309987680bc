"""One boot of a kernel, in software emulation, with init.sh as its only process."""

import base64
import gzip
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .modules import BootError, Module


class Machine(NamedTuple):
    qemu: str
    cpu: str
    console: str
    max_cpu: str = "max"  # the CPU with the most features
    max_probes: int = 1 << 30  # that every kernel of it can hold at once


# By e_machine in the ELF header of the guest's busybox. Boot images have no common header.
MACHINES = {
    21: Machine("qemu-system-ppc64 -m 2048 -M pseries -vga none", "power9", "hvc0", "power10"),
    # Older kernels step the probed instructions of vmlinux in a single page.
    22: Machine("qemu-system-s390x -m 2048 -M s390-ccw-virtio", "qemu", "ttysclp0", max_probes=682),
    62: Machine("qemu-system-x86_64 -m 1024", "qemu64", "ttyS0"),
    # The architected pointer authentication algorithm is very slow to emulate.
    183: Machine(
        "qemu-system-aarch64 -m 1024 -M virt", "cortex-a72", "ttyAMA0", "max,pauth-impdef=on"
    ),
    243: Machine("qemu-system-riscv64 -m 2048 -M virt", "rv64", "ttyS0", "rv64,v=on,svpbmt=on"),
}


@dataclass
class Guest:
    vmlinuz: Path
    modules: list[Module] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    cpu: str | None = None
    mitigations: bool = False
    timeout: int = 550
    cpus: int = 1
    parameters: str = ""  # more of the kernel's command line
    counts_instructions: bool = False  # each takes 1 ns by its clock, whatever the host's load

    def ask(
        self, lines: list[str], alone: bool = True, together: bool = False, run: str = ""
    ) -> list[str]:
        """Boots the guest, and returns the rows that `boot-check --help` describes."""
        with tempfile.TemporaryDirectory() as work:
            root = Path(work, "root")
            self._fill(root)
            (root / "defs").write_text("".join(f"{line}\n" for line in lines), errors="replace")
            (root / "run.sh").write_text(run)
            if alone:
                (root / "alone").touch()
            if together:
                (root / "together").touch()
            pack = "find . | cpio -o -H newc --quiet >../initrd"
            subprocess.run(pack, shell=True, cwd=root, check=True)
            return read_report(self._boot(Path(work, "initrd")))

    def batches(self, lines: list[str]) -> list[list[str]]:
        """The lines in as few parts as the kernel can hold, with those of one event in a row."""
        size = self._machine().max_probes
        if len(lines) > size:
            lines = sorted(lines, key=lambda line: line.split()[0])
        return [lines[first : first + size] for first in range(0, len(lines), size)]

    @property
    def _busybox(self) -> Path:
        beside = self.vmlinuz.with_name("busybox")
        return Path(os.environ.get("BUSYBOX", beside if beside.exists() else "/bin/busybox"))

    def _fill(self, root: Path) -> None:
        for name in ("bin", "proc", "sys", "dev", "mod", "tmp", "files"):
            (root / name).mkdir(parents=True)
        shutil.copy(self._busybox, root / "bin/busybox")
        shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
        (root / "init").chmod(0o755)
        for file in self.files:
            shutil.copy(file, root / "files")
        with (root / "modules").open("w") as order:
            for module in self.modules:
                (root / f"mod/{module.name}.ko").write_bytes(module.image)
                print("required" if module.required else "optional", module.name, file=order)

    def _machine(self) -> Machine:
        with self._busybox.open("rb") as file:
            header = file.read(20)
        number = int.from_bytes(header[18:], "big" if header[5:6] == b"\2" else "little")
        if not header.startswith(b"\x7fELF") or number not in MACHINES:
            raise BootError(f"{self._busybox} is not a program of a supported architecture")
        return MACHINES[number]

    def _boot(self, initrd: Path) -> str:
        """Returns all that the guest and QEMU printed."""
        machine = self._machine()
        cpu = machine.max_cpu if self.cpu == "max" else self.cpu or machine.cpu
        parameters = (
            f"console={machine.console} loglevel=1 panic=-1 cryptomgr.notests"
            f" rcupdate.rcu_expedited=1 mitigations={'auto' if self.mitigations else 'off'}"
            f" {self.parameters}"
        )
        # With a thread for each CPU, QEMU 7.2 can run an int3 that the kernel has already patched
        # away, so that enabling a tracepoint panics the guest.
        accel = "tcg,thread=single" if self.cpus > 1 else "tcg"
        command = [
            *machine.qemu.split(),
            *("-cpu", cpu, "-accel", accel, "-nographic", "-no-reboot", "-nic", "none"),
            *("-smp", str(self.cpus)),
            *(("-icount", "shift=0,sleep=off") if self.counts_instructions else ()),
            *("-kernel", str(self.vmlinuz), "-initrd", str(initrd), "-append", parameters),
        ]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=self.timeout
            )
        except subprocess.TimeoutExpired as timeout:
            console = (timeout.stdout or b"").decode(errors="replace")
            raise guest_error(f"no answer from the guest in {self.timeout} s", console) from None
        return (done.stdout + done.stderr).decode(errors="replace")


def guest_error(problem: str, console: str) -> BootError:
    oops = re.search("BUG:|Unable to handle|Internal error", console)
    shown = console[oops.start() :][:3000] if oops else console[-3000:]
    return BootError(f"{problem}; its console:\n{shown}")


def read_report(console: str) -> list[str]:
    """The report is gzip in base64, so that its checksum reveals any kernel message inside it."""
    packed = re.search(r"BEGIN-REPORT\s+(\S.*?)END-REPORT", console, re.DOTALL)
    if not packed:
        raise guest_error("the guest failed", console)
    try:
        report = gzip.decompress(base64.b64decode(packed[1]))
    except (EOFError, ValueError, gzip.BadGzipFile, zlib.error):
        raise guest_error("the guest's report cannot be decoded", console) from None
    return report.decode(errors="replace").split("\n")[:-1]
