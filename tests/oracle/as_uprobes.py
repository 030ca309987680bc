#!/usr/bin/env python3
"""Turns the definitions in `probe --json` (standard input) into uprobes on a static program.

Usage: as_uprobes.py PROGRAM PATH_IN_GUEST. The program is linked from the objects of the fixture.
Uprobes have the fetch syntax and the register names of kprobes, so a guest shows what each reads.
"""

import json
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import output_of

program, path = sys.argv[1:]
symbols = re.findall(r"^(\w+) \w (\S+)$", output_of("nm", program), re.MULTILINE)
addresses = {name: int(address, 16) for address, name in symbols}
base = int(re.search(r"LOAD +0x0+ (\w+)", output_of("readelf", "-lW", program))[1], 16)


def by_address(match):
    return f"@{addresses[match[1]] + int(match[2] or 0):#x}"


for probe in json.load(sys.stdin)["kernels"][0]["probes"]:
    for site in probe["sites"]:
        event, _, *fields = site["definition"].split(" ")
        fields = [re.sub(r"@([a-z_][\w.]*)([-+]\d+)?", by_address, field) for field in fields]
        print(event, f"{path}:{addresses[site['symbol']] + site['offset'] - base:#x}", *fields)
