#!/usr/bin/env python3
"""Print random specs for the kernel in $DBGIDX_CACHE, many of which push at its limits.

    random_specs.py COUNT SEED [DBGIDX-OPTION...]
"""

import json
import os
import random
import subprocess
import sys

COUNT, SEED, *OPTIONS = sys.argv[1:]
NAMES = ["", "", "", "e=", "g:e=", "a-b:e=", "sched:sched_switch=", "syscalls:sys_enter_read=",
         "ftrace:print=", "long_" * 12 + "="]
POINTS = ["", "", "", "%return", "%return", "+0", "+1", "+4", "+5", "+8", ":1", ":2", ":3"]
CASTS = ["", "", "", "", ":u", ":s", ":x8", ":s16", ":u64", ":string", ":ustring", ":symbol",
         ":symstr", ":char", ":%pd", ":%pD", ":b3@2/8", ":u8[4]", ":x64[64]", ":string[2]", "@user"]
FORMS = ["{}", "{}", "{}", "{}[0]", "{}[1]", "*{}", "((u16 **){})[1][2]",
         "(list_head,prev){}->next"]
RAW = ["%di", "%x0", "%sp", "$stack", "$stack3", "$comm", "$arg1", "$arg7", "$arg*", "\\7",
       '\\"s"', "@jiffies", "@_text+8", "@no_such", "$retval", "$params", "$vars",
       "$current", "$current->pid", "+0(this_cpu_ptr(%sp))", "+0((file)%sp->f_inode)"]


def dbgidx(*words):
    command = [os.environ["DBGIDX"], words[0], *OPTIONS, *words[1:]]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def argument(variables):
    if variables and random.random() < 0.6:
        return random.choice(FORMS).format(random.choice(variables)) + random.choice(CASTS)
    fetch = random.choice(RAW + variables[:2])
    for _ in range(random.choice([0, 0, 0, 1, 1, 2, 6, 8, 9, 14, 15])):
        fetch = f"{random.choice(['+0', '-8', '+u8', '+1024'])}({fetch})"
    return fetch + random.choice(CASTS[:-1])


def spec(number, function, variables):
    arguments = [argument(variables) for _ in range(random.choice([0, 1, 1, 1, 2, 3]))]
    if arguments and random.random() < 0.1:
        repeated = random.choice([arguments[0], "+0($stack):x64[64]", "+1024(+1024(+102($stack)))"])
        arguments = [repeated] * random.choice([8, 50, 128])
    name = random.choice(NAMES).replace("e=", f"e{number % 50}=")
    return " ".join([name + function + random.choice(POINTS), *arguments])


def main():
    random.seed(int(SEED))
    functions = dbgidx("funcs").split()
    functions = random.sample(functions, min(len(functions), int(COUNT) // 4))
    variables = {
        listed["spec"]: [each["name"] for site in listed["sites"][:1] for each in site["variables"]]
        for listed in json.loads(dbgidx("vars", "--json", *functions))["kernels"][0]["specs"]
    }
    for number in range(int(COUNT)):
        function = random.choice(functions)
        print(spec(number, function, variables.get(function, [])))


main()
