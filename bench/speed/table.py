"""A row of the table, and how its figures and bounds are written."""

from dataclasses import dataclass

MB = 10**6


@dataclass(frozen=True)
class Bound:
    text: str
    is_met: bool


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    compared_with: str
    ratio: str
    limit: Bound | None = None
    goal: Bound | None = None

    def markdown(self) -> str:
        bounds = [f"{bound.text}: {'met' if bound.is_met else '**missed**'}" if bound else ""
                  for bound in (self.limit, self.goal)]
        cells = [self.work, self.ours, self.compared_with, self.ratio, *bounds]
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def size(count: float) -> str:
    return f"{count / MB:,.1f} MB" if count < 100 * MB else f"{count / MB:,.0f} MB"


def at_most(value: float, limit: float | None, unit: str = "x") -> Bound | None:
    return None if limit is None else Bound(f"≤ {limit:g}{unit}", value <= limit)


def at_least(value: float, limit: float | None) -> Bound | None:
    return None if limit is None else Bound(f"≥ {limit:g}x", value >= limit)


def times(work: str, ours: float, peer: str, theirs: float, limit: float | None = None,
          goal: float | None = None) -> Row:
    """How many times as long as its peer a job takes."""
    ratio = ours / theirs
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.2f}x",
               at_most(ratio, limit), at_most(ratio, goal))


def speedup(work: str, ours: float, peer: str, theirs: float, limit: float | None,
            goal: float | None = None) -> Row:
    ratio = theirs / ours
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}",
               f"{ratio:.{2 if ratio < 10 else 0}f}x faster", at_least(ratio, limit),
               at_least(ratio, goal))


def bytes_row(work: str, ours: int, peer: str, theirs: int, limit_mb: float | None,
              goal: Bound | None = None) -> Row:
    return Row(work, size(ours), f"{peer}: {size(theirs)}", f"{ours / theirs:.2f}x",
               at_most(ours / MB, limit_mb, " MB"), goal)
