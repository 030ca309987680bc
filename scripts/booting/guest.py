"""One boot of a kernel, in software emulation, with init.sh as its only process."""

import base64
import gzip
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .modules import BootError, Module


@dataclass
class Guest:
    vmlinuz: Path
    modules: list[Module] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    cpu: str | None = None
    mitigations: bool = False
    timeout: int = 550

    def ask(
        self, lines: list[str], alone: bool = True, together: bool = False, run: str = ""
    ) -> list[str]:
        """The rows that boot-check documents."""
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

    def _fill(self, root: Path) -> None:
        for name in ("bin", "proc", "sys", "dev", "mod", "tmp", "files"):
            (root / name).mkdir(parents=True)
        beside = self.vmlinuz.with_name("busybox")
        busybox = os.environ.get("BUSYBOX", str(beside) if beside.exists() else "/bin/busybox")
        shutil.copy(busybox, root / "bin/busybox")
        shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
        (root / "init").chmod(0o755)
        for file in self.files:
            shutil.copy(file, root / "files")
        with (root / "modules").open("w") as order:
            for module in self.modules:
                (root / f"mod/{module.name}.ko").write_bytes(module.image)
                print("required" if module.required else "optional", module.name, file=order)

    def _machine(self) -> tuple[list[str], str]:
        """QEMU's command, and the name of its console."""
        with self.vmlinuz.open("rb") as image:
            is_arm64 = image.read(60)[56:] == b"ARMd"
        if not is_arm64:
            return ["qemu-system-x86_64", "-cpu", self.cpu or "qemu64"], "ttyS0"
        # The architected pointer authentication takes most of the time to emulate.
        cpu = "max,pauth-impdef=on" if self.cpu == "max" else self.cpu or "cortex-a72"
        return ["qemu-system-aarch64", "-M", "virt", "-cpu", cpu], "ttyAMA0"

    def _boot(self, initrd: Path) -> str:
        machine, console = self._machine()
        parameters = (
            f"console={console} loglevel=1 panic=-1 cryptomgr.notests rcupdate.rcu_expedited=1"
            f" mitigations={'auto' if self.mitigations else 'off'}"
        )
        command = [
            *machine,
            *("-accel", "tcg", "-m", "1024", "-nographic", "-no-reboot", "-nic", "none"),
            *("-kernel", str(self.vmlinuz), "-initrd", str(initrd), "-append", parameters),
        ]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=self.timeout
            )
        except subprocess.TimeoutExpired:
            raise BootError(f"no answer from the guest in {self.timeout} s") from None
        return (done.stdout + done.stderr).decode(errors="replace")


def read_report(console: str) -> list[str]:
    if "END-REPORT" not in console:
        oops = re.search("BUG:|Unable to handle|Internal error", console)
        shown = console[oops.start() :][:3000] if oops else console[-3000:]
        raise BootError(f"the guest failed:\n{shown}")
    packed = console.split("BEGIN-REPORT")[1].split("END-REPORT")[0]
    return gzip.decompress(base64.b64decode(packed)).decode(errors="replace").split("\n")[:-1]
