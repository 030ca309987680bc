"""Compares dbgidx's verdicts on a sample with those of the booted kernel."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from booting.guest import Guest
from booting.modules import BootError

from .sample import Dbgidx, Site

CRASHES = "crashes-kernel"
PATCHED = "patched-at-boot"
MOVABLE = ("jump-label", "static-call")


@dataclass
class Ratio:
    """A count out of a total."""

    count: int = 0
    total: int = 0

    def add(self, counts: bool) -> None:
        self.count += counts
        self.total += 1

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total if self.total else 0.0

    def __str__(self) -> str:
        return f"{self.percent:.2f}% of {self.total:,}" if self.total else "-"


@dataclass
class Trial:
    """Each guest is the same kernel on another CPU, or with other mitigations."""

    dbgidx: Dbgidx
    guests: list[Guest]
    # For each line, from each guest: whether it is accepted, and the place or the reason.
    answers: dict[str, list[tuple[bool, str]]] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)
    failed: Ratio = field(default_factory=Ratio)
    needless: Ratio = field(default_factory=Ratio)
    patched: Ratio = field(default_factory=Ratio)
    unconfirmed: Ratio = field(default_factory=Ratio)  # patched, but no guest refuses it
    moved: Ratio = field(default_factory=Ratio)

    def harmless(self, lines: list[str]) -> list[str]:
        """The lines that would not crash the guest."""
        verdicts = zip(lines, self.dbgidx.check(lines), strict=True)
        return [line for line, (_, reason) in verdicts if not reason.startswith(CRASHES)]

    def try_alone(self, lines: list[str]) -> None:
        """Adds each line alone in every guest, and records the results in `answers`."""
        with ThreadPoolExecutor(len(self.guests)) as pool:
            reports = [pool.submit(guest.ask, lines) for guest in self.guests]
        for report in reports:
            rows = [row.split("\t") for row in report.result()]
            if [row[1] for row in rows] != lines:
                raise BootError(f"the guest did not answer each line: {rows[:3]}")
            for verdict, line, detail, *_ in rows:
                self.answers.setdefault(line, []).append((verdict == "ok", detail))

    def load_sites(self, sites: list[Site]) -> None:
        printed = [site.definition for site in sites if not site.refused]
        # Definitions clash by their names and fields, whatever the CPU, so one guest is enough.
        guest = self.guests[0]
        parts = guest.batches(printed)
        rows = [row for part in parts for row in guest.ask(part, alone=False, together=True)]
        clashing = {row.split("\t")[1] for row in rows}
        for site in sites:
            answers = [] if site.refused == CRASHES else self.answers[site.definition]
            is_accepted = any(accepted for accepted, _ in answers)
            is_needless = site.refused not in (None, PATCHED) and is_accepted
            has_failed = False
            self.needless.add(is_needless)
            self.patched.add(site.refused == PATCHED)
            self.unconfirmed.add(site.refused == PATCHED and all(ok for ok, _ in answers))
            if site.refused:
                self.reasons[site.refused] += 1
            else:
                has_failed = site.definition in clashing or set(answers) != {(True, site.place)}
                self.failed.add(has_failed)
            if has_failed or is_needless:
                self.findings.append(f"{site.definition}: {site.refused or site.place}: {answers}")

    def count_moves(self, sites: list[Site]) -> None:
        for site in sites:
            if site.refused in MOVABLE:
                self.moved.add(False)
        for _, reason in self.dbgidx.check([site.unmoved for site in sites if site.unmoved]):
            if reason.startswith(MOVABLE):
                self.moved.add(True)

    def agreement(self, lines: list[str]) -> tuple[Ratio, Ratio]:
        """How often `check` gives the verdict and place of all guests, and of the first."""
        with_all, with_first = Ratio(), Ratio()
        for line, ours in zip(lines, self.dbgidx.check(lines), strict=True):
            answers = self.answers[line]
            same = [theirs == ours or not (theirs[0] or ours[0]) for theirs in answers]
            agrees = all(same) if ours[0] else any(same)
            with_all.add(agrees)
            with_first.add(same[0])
            if not agrees:
                self.findings.append(f"{line}: check says {ours[1]}: {answers}")
        return with_all, with_first
