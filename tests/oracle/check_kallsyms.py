"""Compares a cache's symbols with a booted kernel's /proc/kallsyms, read from standard input.

check_kallsyms.py DBGIDX CACHE MODULE
"""

import collections
import json
import sqlite3
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from commands import output_of

dbgidx, cache, module = sys.argv[1:]
IGNORED_PREFIXES = ("$", ".L", "__crc_", "__kstrtab")

known = collections.defaultdict(set)
first_name = {}
for line in sys.stdin:
    address, kind, name, *owner = line.split()
    known[owner[0].strip("[]") if owner else "vmlinux"].add(name)
    if not owner and kind in "tTW":
        first_name.setdefault(int(address, 16), name)
    if name == "_stext":
        running_start = int(address, 16)

database = sqlite3.connect(f"file:{cache}?mode=ro", uri=True)
# The views do not say which symbols kallsyms lacks, so this reads the tables. A __pfx_ symbol has
# no row there, only a size in its function's flags.
ROWS = """SELECT prefix || s.name, c.name, c.flags & 1 FROM symbol s JOIN image i ON i.id = s.image
          JOIN section c ON c.image = i.id AND number = place >> 32
          JOIN (SELECT '' AS prefix UNION SELECT '__pfx_') ON prefix = '' OR s.flags >> 5
          WHERE i.name = ? AND NOT s.flags & 16"""

ours = {name for name, _, _ in database.execute(ROWS, ["vmlinux"])}
# 5.10's kallsyms has the labels of string constants and of exports, which no cache keeps.
theirs = {name for name in known["vmlinux"] if not name.startswith(IGNORED_PREFIXES)}
assert ours == theirs, sorted(ours ^ theirs)[:20]

# A module's init symbols are gone by now, and data symbols need CONFIG_KALLSYMS_ALL.
has_data = "linux_banner" in ours
ours = {
    name
    for name, section, is_code in database.execute(ROWS, [module])
    if not section.startswith(".init") and (is_code or has_data)
}
theirs = {name for name in known[module] if not name.startswith(IGNORED_PREFIXES)}
assert ours and ours == theirs, sorted(ours ^ theirs)[:20]

# Of several symbols at one address, the kernel prints the first.
(start,) = database.execute("SELECT address FROM symbols WHERE name = '_stext'").fetchone()
slide = running_start - int(start, 16)
text = {at - slide: name for at, name in first_name.items() if at >= running_start}
# The linker symbol at one section's end is not used to name the start of the next.
for (end,) in database.execute("SELECT address + size FROM section WHERE address"):
    if text.get(end % 2**64) not in (None, "_stext"):
        del text[end % 2**64]
queries = "".join(f"{at:#x}\n" for at in text)
answer = output_of(dbgidx, "where", f"--cache={cache}", "--json", "-f-", stdin=queries, check=False)
places = json.loads(answer)["kernels"][0]["places"]
named = {int(place["query"], 16): place["symbol"] for place in places if place.get("symbol")}
wrong = [(hex(at), text[at], name) for at, name in named.items() if text[at] != name]
# A few linker symbols lie between sections.
assert len(text) - len(named) < 30, len(text) - len(named)
assert not wrong, (len(wrong), wrong[:20])
print(len(known["vmlinux"]), "names,", len(named), "addresses")
