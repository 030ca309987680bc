"""A kernel or module as binutils sees it."""

import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from commands import output_of

SECTION = re.compile(r"\[ *(\d+)\] (\S+) +\S+ +([0-9a-f]+) [0-9a-f]+ ([0-9a-f]+) \w+ +([A-Za-z]*) ")
TRIPLES = {
    "X86-64": "x86_64-linux-gnu",
    "AArch64": "aarch64-linux-gnu",
    "S/390": "s390x-linux-gnu",
    "PowerPC64": "powerpc64le-linux-gnu",
    "RISC-V": "riscv64-linux-gnu",
}
LOCAL_ENTRY = re.compile(r"\[<localentry>: (\d+)\]")
MODULE_BASE = 0xFFFFFFFFA0000000


@dataclass
class Section:
    name: str
    address: int
    size: int
    is_code: bool


class Binary:
    """`linked` is a file in which all code has addresses of its own.

    A module's sections all start at 0, which other tools cannot tell apart. So the linker lays it
    out and applies its relocations, which also makes that step independent of dbgidx.
    """

    def __init__(self, path, work):
        self.path = self.linked = Path(path)
        header = output_of("readelf", "-WhSn", path)
        self.build_id = re.search(r"Build ID: (\w+)", header)[1]
        self.is_module = "REL (" in header
        self.machine = re.search(r"Machine:.* (\S+)", header)[1]
        self.triple = TRIPLES[self.machine]
        self.is_arm64 = self.machine == "AArch64"
        self.by_number = {
            number: Section(name, int(address, 16), int(size, 16), "X" in flags)
            for number, name, address, size, flags in SECTION.findall(header)
            if "A" in flags
        }
        self.sections = {section.name: section for section in self.by_number.values()}
        self.code = [s for s in self.sections.values() if s.is_code and s.size]
        if self.is_module:
            self.link(Path(work))

    def link(self, work):
        address = MODULE_BASE
        for section in self.code:
            section.address = address
            address += (section.size + 0x1FFFF) & ~0xFFFF
        script = work / f"{self.build_id}.lds"
        placed = "".join(f'"{s.name}" {s.address:#x} : {{ *("{s.name}") }}\n' for s in self.code)
        script.write_text(f"SECTIONS {{\n{placed}}}\n")
        self.linked = work / f"{self.build_id}.elf"
        linker = f"{self.triple}-ld"
        options = ["--unresolved-symbols=ignore-all", "--noinhibit-exec", "-e0", "-T", script]
        if self.machine == "RISC-V":
            options.append("--no-relax")  # which would move code, as the module loader does not
        # The linker warns that calls into vmlinux are out of range, which does not matter here.
        subprocess.run(
            [linker, *options, "-o", self.linked, self.path], stderr=subprocess.DEVNULL, check=True
        )

    @staticmethod
    def holds(address, sections):
        return any(s.address <= address <= s.address + s.size for s in sections)

    @cached_property
    def symbol_table(self):
        return output_of("readelf", "-Ws", self.path).split("'.symtab'")[1].splitlines()

    def local_entries(self):
        """The distance to each ppc64le function's local entry, by its section and its start."""
        entries = {}
        for line in self.symbol_table:
            fields = LOCAL_ENTRY.sub("", line).split()
            if (found := LOCAL_ENTRY.search(line)) and fields[6] in self.by_number:
                entries[self.by_number[fields[6]].name, int(fields[1], 16)] = int(found[1]) & ~1
        return entries

    def symbols(self):
        """(name, section, offset, size, type, binding) of all that an allocated section has."""
        kinds = {"FUNC": "function", "OBJECT": "object", "NOTYPE": "none"}
        for line in self.symbol_table:
            fields = LOCAL_ENTRY.sub("", line).split()
            if len(fields) != 8 or fields[6] not in self.by_number or fields[3] not in kinds:
                continue
            section = self.by_number[fields[6]]
            offset = int(fields[1], 16) - (0 if self.is_module else section.address)
            size = int(fields[2], 0)
            yield fields[7], section.name, offset, size, kinds[fields[3]], fields[4].lower()
