"""Find the differences between two outputs of one command, and sort them into kinds."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

from .programs import Output

T = TypeVar("T")


class Kind(Enum):
    ADDED_KEY = "added JSON key"
    REWORDED = "reworded message"
    CORRECTED = "corrected result"
    CHANGED = "changed result"


class Difference(NamedTuple):
    kind: Kind
    field: str  # "status", "stderr", "line", "order", or a JSON path such as "kernels.probes.spec"
    old: str  # empty if only the working tree has it
    new: str  # empty if only the release has it
    context: str = ""  # the spec, site or heading that it belongs to


def differences(arguments: Sequence[str], old: Output, new: Output) -> Iterator[Difference]:
    if old.status != new.status:
        yield Difference(Kind.CHANGED, "status", str(old.status), str(new.status), new.stderr[:200])
    if old.stderr != new.stderr:
        yield from stderr_differences(old.stderr, new.stderr)
    if old.stdout == new.stdout:
        return
    try:
        documents = json.loads(old.stdout), json.loads(new.stdout)
    except ValueError:
        yield from text_differences(arguments, old.stdout, new.stdout)
    else:
        yield from json_differences(*documents, "", "")


def pair_up(
    old: Sequence[T], new: Sequence[T], key: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """Pairs the items that have the same key, in order. An item without a partner gets None."""
    groups: defaultdict[Hashable, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((old, new)):
        for item in items:
            groups[key(item)][side].append(item)
    for olds, news in groups.values():
        yield from zip_longest(olds, news)


def without_common(old: Sequence[T], new: Sequence[T]) -> tuple[list[T], list[T]]:
    olds, news = Counter(old), Counter(new)
    return list((olds - news).elements()), list((news - olds).elements())


def stderr_differences(old: str, new: str) -> Iterator[Difference]:
    # A warning that is no longer given at all has not been reworded.
    kind = Kind.REWORDED if new else Kind.CHANGED
    olds, news = without_common(old.splitlines(), new.splitlines())
    for before, after in pair_up(olds, news, lambda line: tuple(line.split(": ")[:-1][:2])):
        yield Difference(kind, "stderr", before or "", after or "")


# --- Text -----------------------------------------------------------------------------------------

# Where standard output has a message for people, by command or option: the pattern's last group.
MESSAGES = {
    "vars": r"unavailable: (.*?)(?=  \[|$)",
    "check": r"^refused\t.*\t[a-z-]+: (.*)",
    "diff": r"^(?:[^\t]*\t){3}(.*)",
    "--format=bootconfig": r"^# (.*)",
    "--format=script": r"^spec(?:\t[^\t]*){3}\t(.*)",
}


class Line(NamedTuple):
    heading: str  # for an indented line, the last line that was not
    result: str  # the line without its message
    text: str


def split_lines(arguments: Sequence[str], output: str) -> list[Line]:
    patterns = [MESSAGES[word] for word in (*arguments[:1], *arguments[1:4]) if word in MESSAGES]
    message = re.compile(patterns[0]) if patterns else None
    lines, heading = [], ""
    for text in output.splitlines():
        result = text
        if message and (found := message.search(text)) and found.lastindex:
            result = text[: found.start(found.lastindex)] + text[found.end(found.lastindex) :]
        is_indented = text[:1].isspace()
        lines.append(Line(heading if is_indented else "", result, text))
        if not is_indented:
            heading = result
    return lines


def subject(line: Line) -> Hashable:
    """What a line is about, so that it can be shown beside the line that replaced it."""
    words = line.result.split()
    if re.match(r"[pr]\d*:", line.result):
        return line.result[0], words[1]
    if words[:1] in (["ok"], ["refused"]):
        return line.result.split("\t")[1]
    return line.heading, *words[: 2 if line.heading else 1]


def text_differences(arguments: Sequence[str], old: str, new: str) -> Iterator[Difference]:
    if "--format=script" in arguments:
        # The shell code may change: the script's own tests show what it does with its table.
        old, new = ("".join(text.split("END_OF_TABLE")[1:2]) for text in (old, new))
    olds, news = without_common(split_lines(arguments, old), split_lines(arguments, new))
    if old != new and not olds and not news:
        pairs = zip(old.split("\n"), new.split("\n"), strict=False)
        yield Difference(Kind.CHANGED, "order", *next((p for p in pairs if p[0] != p[1]), ("", "")))
    removed, added = [], []
    for before, after in pair_up(olds, news, lambda line: (line.heading, line.result)):
        if before and after:
            yield Difference(Kind.REWORDED, "line", before.text, after.text, before.heading)
        elif before:
            removed.append(before)
        elif after:
            added.append(after)
    absent = Line("", "", "")
    for before, after in pair_up(removed, added, subject):
        before, after = before or absent, after or absent
        # The comments of a generated file may grow or shrink.
        is_comment = all(re.fullmatch(r"\s*# |", line.result) for line in (before, after))
        yield Difference(Kind.REWORDED if is_comment else Kind.CHANGED, "line", before.text,
                         after.text, before.heading or after.heading)


# --- JSON -----------------------------------------------------------------------------------------

MESSAGE_KEYS = {"detail", "error", "hint", "note", "notes", "reason", "unavailable", "warning"}
# The keys that tell an object from the others in its array.
IDENTITY_KEYS = ("release", "spec", "query", "module", "symbol", "offset", "name", "line")


def json_differences(old: Any, new: Any, path: str, context: str) -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        yield from object_differences(old, new, path, context)
    elif path.rpartition(".")[2] in MESSAGE_KEYS and old and new and type(old) is type(new):
        yield Difference(Kind.REWORDED, path, json.dumps(old), json.dumps(new), context)
    elif isinstance(old, list) and isinstance(new, list):
        yield from array_differences(old, new, path, context)
    else:
        yield Difference(Kind.CHANGED, path, json.dumps(old), json.dumps(new), context)


def object_differences(
    old: dict[str, Any], new: dict[str, Any], path: str, context: str
) -> Iterator[Difference]:
    names = [str(old[key]) for key in IDENTITY_KEYS[1:-1] if old.get(key) is not None]
    context = " ".join([context, *names]).strip()
    prefix = f"{path}." if path else ""
    for key, value in old.items():
        if key not in new:
            yield Difference(Kind.CHANGED, prefix + key, json.dumps(value), "", context)
        elif value != new[key] or type(value) is not type(new[key]):
            yield from json_differences(value, new[key], prefix + key, context)
    for key in new.keys() - old.keys():
        yield Difference(Kind.ADDED_KEY, prefix + key, "", str(new[key]), context)


def array_differences(
    old: list[Any], new: list[Any], path: str, context: str
) -> Iterator[Difference]:
    keys = [key for key in IDENTITY_KEYS if old and isinstance(old[0], dict) and key in old[0]]

    def identity(item: Any) -> Hashable:
        return tuple(item.get(key) for key in keys) if isinstance(item, dict) else repr(item)

    old_order, new_order = list(map(identity, old)), list(map(identity, new))
    if old_order != new_order and Counter(old_order) == Counter(new_order):
        yield Difference(Kind.CHANGED, "order", str(old_order), str(new_order), f"{context} {path}")
    for before, after in pair_up(old, new, identity):
        if before is None or after is None:
            texts = ["" if item is None else json.dumps(item) for item in (before, after)]
            yield Difference(Kind.CHANGED, path, texts[0], texts[1], context)
        elif before != after:
            yield from json_differences(before, after, path, context)
