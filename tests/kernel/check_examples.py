#!/usr/bin/env python3
"""Run the console blocks of a Markdown page, and compare what they print with what it shows.

    check_examples.py PAGE

docs/development.md gives the rules. dbgidx must be on PATH. Commands run in the current folder.
"""

import re
import subprocess
import sys
from pathlib import Path

NUMBER = r"(?:0x[0-9a-f]+|[0-9a-f]{8,}|\d+(?:[,.]\d+)*)"
# A number that is not part of a word, though an event's "_2" or "_L12" counts as one.
FREE_NUMBER = rf"(?:(?<![A-Za-z0-9])|(?<=_L))(?<!exit=){NUMBER}(?![A-Za-z0-9])"


def examples(page):
    """Each command of the page, with the lines that follow it."""
    for block in re.findall(r"^```console\n(.*?)^```", page, re.M | re.S):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
            yield command, shown


def normal_lines(text):
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [re.sub(FREE_NUMBER, "#", line) for line in lines if line]


def matches(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in normal_lines(shown)
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in normal_lines(printed)))


def main():
    count = failures = 0
    for command, shown in examples(Path(sys.argv[1]).read_text()):
        count += 1
        file = re.fullmatch(r"cat ([\w.-]+)", command)
        if file and not Path(file[1]).exists():
            Path(file[1]).write_text(shown)
        printed = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        if not matches(shown, printed):
            failures += 1
            print(f"{sys.argv[1]}: $ {command}\n--- shown\n{shown}--- printed\n{printed[:3000]}")
    print(f"{sys.argv[1]}: {count} examples, {failures} differ")
    return 1 if failures or not count else 0


if __name__ == "__main__":
    sys.exit(main())
