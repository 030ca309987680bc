"""Count differences by kind, and print a few examples of each."""

import os
from collections import Counter
from dataclasses import dataclass, field

from .differences import Difference, Kind

Group = tuple[Kind, str]


@dataclass
class Report:
    max_examples: int
    cases: int = 0
    lines: int = 0
    counts: Counter[Group] = field(default_factory=Counter)
    examples: dict[Group, list[tuple[str, Difference]]] = field(default_factory=dict)

    def add(self, group: Group, case: str, difference: Difference) -> None:
        self.counts[group] += 1
        if self.counts[group] <= self.max_examples:
            self.examples.setdefault(group, []).append((case, difference))

    def merge(self, other: "Report") -> None:
        self.cases += other.cases
        self.lines += other.lines
        self.counts += other.counts
        for group, examples in other.examples.items():
            self.examples[group] = (self.examples.get(group, []) + examples)[: self.max_examples]

    def total(self, kind: Kind) -> int:
        return sum(count for group, count in self.counts.items() if group[0] is kind)

    def print(self) -> None:
        for kind in Kind:
            print(f"{kind.value}: {self.total(kind)}")
            for group, count in self.counts.most_common():
                if group[0] is kind:
                    print(f"  {count} in {group[1]}")
                    for case, difference in self.examples.get(group, []):
                        print_example(case, difference)
        print(f"{self.cases} cases and {self.lines} lines of output compared")


def print_example(case: str, difference: Difference) -> None:
    print(f"    {case}: {difference.context[:200]}".rstrip(": "))
    # Long lines are shown from shortly before the first character that differs.
    start = max(0, len(os.path.commonprefix([difference.old, difference.new])) - 100)
    for sign, text in (("-", difference.old), ("+", difference.new)):
        if text:
            print(f"      {sign} {'...' if start else ''}{text[start : start + 300]}")
