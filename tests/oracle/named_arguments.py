#!/usr/bin/env python3
"""Prints definitions with the kernel's own named arguments, both right and wrong ones.

    named_arguments.py DBGIDX VMLINUX COUNT

The names come from pahole's view of the BTF, for COUNT random functions that can be probed.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import output_of

dbgidx, vmlinux, count = sys.argv[1:]
rng = random.Random(1)
structs = {
    tag: re.findall(r"^\t+[^\t/].*?(\w+)(?::\d+|\[\d+\])?;", body, re.M)
    for tag, body in re.findall(
        r"^struct (\w+) \{\n(.*?)^\}", output_of("pahole", "-F", "btf", vmlinux), re.M | re.S
    )
}
prototypes = dict(
    re.findall(r"(\w+)\((.*)\);$", output_of("pfunct", "-F", "btf", "-P", vmlinux), re.M)
)


def arguments(function: str) -> Iterator[str]:
    parameters = re.findall(r"(?:struct (\w+) +\* *)?(\w+)(?:,|$)", prototypes.get(function, ""))
    tag, name = rng.choice(parameters or [("", "dev")])
    yield rng.choice([name, name, f"{name}:string", "$arg*"])
    yield rng.choice(["dev", "flags", "file", f"{name}->next", f"{name}.next"])
    if structs.get(tag):
        yield f"{name}->{rng.choice(structs[tag])}{rng.choice(['', '', ':string', '->next'])}"


# The kernel looks a FUNC up by the symbol's name, so these include clones, which have none.
entries = output_of(dbgidx, "probe", "--no-inlines", "*", check=False)
symbols = re.findall(r" ([\w.]+)\+0$", entries, re.M)
for number, symbol in enumerate(rng.sample(symbols, int(count))):
    for index, argument in enumerate(arguments(symbol)):
        print(f"p:named/p{number}_{index} {symbol} {argument}")
    if number % 4 == 0:
        print(f"r:named/r{number} {symbol} {rng.choice(['$retval', '$retval->next'])}")
