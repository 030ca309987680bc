"""Random filters: what dbgidx gives the kernel must pick the hits that the displayed values would.

usage: check_filters.py DBGIDX COUNT, with testdata/tracing/filters.c as the only cached kernel.
"""

import json
import random
import re
import subprocess
import sys

ORDERING = ["<", "<=", ">", ">="]
RESULTS = [-4095, -23, -22, -21, -1, 0, 1, 5, 2**64 - 4096]
# By field: the values as they are displayed, and the operators that it takes.
FIELDS = {
    "flags": ([-(2**31), -1, 0, 1, 6, 2**31 - 1], ["==", "!=", "&", *ORDERING]),
    "port": ([0, 1, 256, 8081, 37151], ["==", "!=", "&"]),
    "retval": (RESULTS, ["==", "!=", *ORDERING]),
}
SPEC = "send_to%latency flags peer->port $retval if "


def random_filter(depth: int) -> str:
    if not depth or random.random() < 0.3:
        name = random.choice(list(FIELDS))
        values, operators = FIELDS[name]
        return f"{name} {random.choice(operators)} {random.choice(values)}"
    shape = random.choice(["{} && {}", "{} || {}", "({} || {})", "({} && {})", "!({})", "!!({})"])
    return shape.format(random_filter(depth - 1), random_filter(depth - 1))


def holds(text: str, values: dict[str, int]) -> bool:
    text = re.sub(r"!(?!=)", " not ", text).replace("&&", "and").replace("||", "or")
    return bool(eval(text.strip(), {}, values))


def recorded(shown: dict[str, int]) -> dict[str, int]:
    port = int.from_bytes(shown["port"].to_bytes(2, "big"), "little")
    return {**shown, "port": port, "retval": shown["retval"] % 2**64}


def main() -> None:
    random.seed(1)
    filters = sorted({random_filter(3) for _ in range(int(sys.argv[2]))})
    specs = "".join(f"{SPEC}{text}\n" for text in filters)
    answer = subprocess.check_output([sys.argv[1], "probe", "--json", "-f-"], input=specs.encode())
    for text, probe in zip(filters, json.loads(answer)["kernels"][0]["probes"], strict=True):
        (given,) = [one["text"] for one in probe["sites"][0]["settings"] if one["kind"] == "filter"]
        for _ in range(40):
            shown = {name: random.choice(values) for name, (values, _) in FIELDS.items()}
            if holds(text, shown) != holds(given, recorded(shown)):
                sys.exit(f"{text}\nbecame {given}\nwhich differs for {shown}")
    print(len(filters))


main()
