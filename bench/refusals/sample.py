"""Random probe definitions for one kernel: from dbgidx, from perf, and at random offsets."""

import json
import os
import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from commands import CommandError, output_of

SPECS_PER_QUERY = 1000
# Half of all symbols in kernels that have them, and always refused.
PREAMBLES = ("__pfx_", "__cfi_")


@dataclass(frozen=True)
class Site:
    spec: str
    definition: str
    place: str  # as boot-check prints it
    refused: str | None
    unmoved: str | None  # the definition that it had, if it was moved

    @property
    def origin(self) -> str:
        """Its SYM+OFF before any move. Where it moves to depends on its arguments."""
        return (self.unmoved or self.definition).split()[1]


@dataclass
class Dbgidx:
    binary: Path
    cache: Path

    def run(self, command: str, *arguments: str, lines: list[str] | None = None) -> str:
        done = subprocess.run(
            [self.binary, command, "--cache", self.cache, *arguments],
            input="".join(f"{line}\n" for line in lines or []),
            capture_output=True,
            text=True,
        )
        if done.returncode not in (0, 1):
            raise CommandError(f"dbgidx {command} failed:\n{done.stderr[-3000:]}")
        return done.stdout

    def function_names(self) -> list[str]:
        """Inlined and refused ones too."""
        return sorted(set(self.run("funcs", "--all").split()))

    def sites(self, specs: list[str]) -> Iterator[Site]:
        for first in range(0, len(specs), SPECS_PER_QUERY):
            share = specs[first : first + SPECS_PER_QUERY]
            answer = json.loads(self.run("probe", "--json", "-f", "-", lines=share))
            for probe in answer["kernels"][0]["probes"]:
                for site in probe["sites"]:
                    if not site["definition"]:
                        continue
                    place = f"{site['symbol']}+{site['offset']:#x} {site['module'] or ''}"
                    moved_by = site["offset"] - site.get("moved_from", site["offset"])
                    unmoved = shifted(site["definition"], -moved_by) if moved_by else None
                    yield Site(
                        probe["spec"], site["definition"], place.strip(), site["refused"], unmoved
                    )

    def with_parameters(self, sites: list[Site]) -> list[Site]:
        """The same sites, as `FUNC $params` defines them."""
        specs = sorted({f"{site.spec} $params" for site in sites})
        found = {(site.spec, site.origin): site for site in self.sites(specs)}
        # A site is missing if it has now moved onto another one.
        return [found.get((f"{site.spec} $params", site.origin), site) for site in sites]

    def check(self, lines: list[str]) -> list[tuple[bool, str]]:
        """For each line on its own: whether it is accepted, and the place or the reason."""
        apart = [re.sub(r"^(.):\S+", rf"\1:check/e{n}", line) for n, line in enumerate(lines)]
        rows = [row.split("\t") for row in self.run("check", "-", lines=apart).splitlines()]
        return [(row[0] == "ok", row[2]) for row in rows]


def shifted(definition: str, by: int) -> str:
    return re.sub(r"\+(\d+)", lambda offset: f"+{int(offset[1]) + by}", definition, count=1)


def functions_of(file: Path) -> list[tuple[str, int]]:
    """Names and sizes, from nm."""
    listing = output_of("nm", "-S", file)
    rows = re.findall(r"^\w+ (\w+) [tTW] ([\w.]+)$", listing, re.MULTILINE)
    return [(name, int(size, 16)) for size, name in rows if not name.startswith(PREAMBLES)]


def offset_lines(images: dict[str, Path], count: int, rng: random.Random) -> list[str]:
    """SYM+OFF anywhere in a function. Half are aligned, since arm64 refuses all others."""
    functions = [
        (f"{module}:{name}" if module else name, size)
        for module, file in images.items()
        for name, size in functions_of(file)
        if size
    ]
    lines = []
    for number, (name, size) in enumerate(rng.choices(functions, k=count)):
        offset = rng.randrange(0, size, rng.choice((1, 4)))
        lines.append(f"{'r' if number % 20 == 0 else 'p'}:offset/e{number} {name}+{offset}")
    return lines


def perf_lines(vmlinux: Path, names: list[str], work: Path) -> list[str]:
    """What perf would write. It is kept away from this machine's own tracing files."""
    env = os.environ | {"TRACEFS_PATH": str(work), "DEBUGFS_PATH": str(work)}
    lines = []
    for name in names:
        printed = output_of("perf", "probe", "-k", vmlinux, "-D", name, env=env, check=False)
        lines += [line for line in printed.splitlines() if line.startswith("p:")]
    return lines
