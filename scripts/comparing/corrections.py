"""The results that differ from the release on purpose, as corrections.toml lists them."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from .differences import Difference


@dataclass(frozen=True)
class Correction:
    reason: str
    case: str
    field: str = ""
    context: str = ""
    old: str = ""
    new: str = ""
    same_without: str = ""
    from_new_facts: bool = False
    released_probe_fails: bool = False

    def covers(self, case: str, difference: Difference, on_released_cache: bool) -> bool:
        if self.from_new_facts and on_released_cache:
            return False
        searches = (
            (self.case, case),
            (self.field, difference.field),
            (self.context, difference.context),
            (self.old, difference.old),
            (self.new, difference.new),
        )
        if not all(re.search(pattern, text) for pattern, text in searches):
            return False
        return not self.same_without or (
            re.sub(self.same_without, "", difference.old)
            == re.sub(self.same_without, "", difference.new)
        )


def read_corrections(path: Path) -> list[Correction]:
    try:
        return [Correction(**row) for row in tomllib.loads(path.read_text()).get("correction", [])]
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
