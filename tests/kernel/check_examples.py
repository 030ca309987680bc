#!/usr/bin/env python3
"""Run the console blocks of a Markdown page, and compare what they print with what it shows.

    check_examples.py PAGE

docs/development.md gives the rules. dbgidx must be on PATH. Commands run in the current folder.

A command with `sudo` never runs on this machine. All of a page's run in one QEMU guest, and what
they print is also written to standard output. The guest boots $KERNEL, a folder from get-kernel,
and has the static build of $DBGIDX. It gets the files that the commands name, where `~` is the
current folder, and gives back those that they write with `>`. It boots when the page reaches the
first of them that writes a file, or else the last.
"""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
END_OF_OUTPUT = "--- end of output ---"
WRITTEN_FILE = r" >(\w[\w.-]*)"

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


def run_here(command):
    return subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def run_in_guest(commands):
    """What each of the commands prints."""
    words = {word.removeprefix("~/") for word in " ".join(commands).split()}
    written = re.findall(WRITTEN_FILE, " ".join(commands))
    steps = commands + [f"cat {name}" for name in written]
    vmlinuz = Path(os.environ["KERNEL"], "vmlinuz")
    with tempfile.TemporaryDirectory() as work:
        script, home, program = (Path(work, name) for name in ("commands.sh", "home.tar", "dbgidx"))
        script.write_text("".join(f"{step}\necho '{END_OF_OUTPUT}'\n" for step in steps))
        with tarfile.open(home, "w") as archive:
            for word in words:
                if not word.startswith("/") and os.path.isfile(word):
                    archive.add(word)
        subprocess.run(["strip", os.environ["DBGIDX"] + "-static", "-o", program], check=True)
        files = (script, home, program, vmlinuz, HERE / "examples_guest.sh")
        rows = subprocess.check_output(
            [HERE.parent.parent / "scripts/boot-check", vmlinuz, "/dev/null",
             *(f"--file={file}" for file in files), "--run", "sh /files/examples_guest.sh"],
            text=True)
    text = "".join(re.findall(r"^run\t(.*\n)", rows, re.M))
    print(text, end="")
    outputs = text.split(END_OF_OUTPUT + "\n")[:-1]
    for name, content in zip(written, outputs[len(commands):], strict=True):
        Path(name).write_text(content)
    return outputs[:len(commands)]


def results(page):
    """Each command, what the page shows for it, and what it prints."""
    every = list(examples(page))
    as_root = [i for i, (command, _) in enumerate(every) if re.search(r"\bsudo\b", command)]
    writers = [i for i in as_root if re.search(WRITTEN_FILE, every[i][0])]
    for i, (command, shown) in enumerate(every):
        file = re.fullmatch(r"cat ([\w.-]+)", command)
        if file and not Path(file[1]).exists():
            Path(file[1]).write_text(shown)
        if i not in as_root:
            yield command, shown, run_here(command)
        elif i == (writers[0] if writers else as_root[-1]):
            outputs = run_in_guest([every[j][0] for j in as_root])
            for j, printed in zip(as_root, outputs, strict=True):
                yield *every[j], printed


def main():
    count = failures = 0
    for command, shown, printed in results(Path(sys.argv[1]).read_text()):
        count += 1
        if not matches(shown, printed):
            failures += 1
            print(f"{sys.argv[1]}: $ {command}\n--- shown\n{shown}--- printed\n{printed[:3000]}")
    print(f"{sys.argv[1]}: {count} examples, {failures} differ")
    return 1 if failures or not count else 0


if __name__ == "__main__":
    sys.exit(main())
