"""A gdb script that runs kprobe definitions on a user-space program, as the kernel would.

    DEFINITIONS=FILE gdb -batch -x replay_probes.py PROGRAM

Prints a line like the kernel's trace for each hit. x86-64 only.
"""

import os
import re

import gdb

ARGUMENT_REGISTERS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"]
WORD = (1 << 64) - 1


def register(name):
    return int(gdb.selected_frame().read_register(name)) & WORD


def load(address, size=8):
    return int.from_bytes(gdb.selected_inferior().read_memory(address & WORD, size), "little")


def symbol(name):
    return int(gdb.parse_and_eval(f"(long)&'{name}'"))


def address_of(fetch, arguments):
    """None if the fetch does not access memory."""
    if match := re.fullmatch(r"([+-])u?(\d+)\((.*)\)", fetch):
        return word(match[3], arguments) + int(match[1] + match[2])
    if match := re.fullmatch(r"@([\w.]+)([+-]\d+)?", fetch):
        return symbol(match[1]) + int(match[2] or 0)
    return None


def word(fetch, arguments, size=8):
    if (address := address_of(fetch, arguments)) is not None:
        return load(address, size)
    if fetch == "$retval":
        return register("rax")
    if fetch.startswith("$arg"):
        return arguments[int(fetch[4:]) - 1]
    if fetch.startswith("\\"):
        return int(fetch[1:], 0)
    return register(fetch[1:] if fetch[1] == "r" else "r" + fetch[1:])


def text_at(address):
    return '"' + gdb.parse_and_eval(f"(char *){address}").string() + '"'


def size_of(kind):
    return {"char": 1, "string": 8}.get(kind) or int(re.search(r"\d+$", kind)[0]) // 8


def show(value, kind):
    bits = size_of(kind) * 8
    value &= (1 << bits) - 1
    if kind == "string":
        return text_at(value)
    if kind == "char":
        return repr(chr(value))
    if match := re.fullmatch(r"b(\d+)@(\d+)/\d+", kind):
        return str(value >> int(match[2]) & (1 << int(match[1])) - 1)
    if kind[0] == "s":
        return str(value - (value >> bits - 1 << bits))
    return hex(value) if kind[0] == "x" else str(value)


def field(text, arguments):
    name, fetch, kind, count = re.fullmatch(r"(\w+)=(.*):([^[]+)(?:\[(\d+)\])?", text).groups()
    size = size_of(kind)
    if count:
        start = address_of(fetch, arguments)
        items = (show(load(start + i * size, size), kind) for i in range(int(count)))
        return f"{name}={{{','.join(items)}}}"
    if kind == "string":
        return f"{name}={text_at(address_of(fetch, arguments))}"
    return f"{name}={show(word(fetch, arguments, size), kind)}"


class Probe(gdb.Breakpoint):
    def __init__(self, address, definition, arguments=None):
        super().__init__(f"*{address}", internal=True)
        self.definition, self.arguments = definition, arguments

    def stop(self):
        head, place, *fields = self.definition.split()
        if head[0] == "r" and self.arguments is None:
            Probe(load(register("rsp")), self.definition, list(map(register, ARGUMENT_REGISTERS)))
        else:
            values = " ".join(field(text, self.arguments) for text in fields)
            print(f"trace\tmain-1: {head.split('/')[1]}: ({place}) {values}")
        return False


with open(os.environ["DEFINITIONS"]) as definitions:
    for line in definitions:
        name, offset = line.split()[1].split("+")
        Probe(symbol(name) + int(offset), line)
gdb.execute("set startup-with-shell off")
gdb.execute("run")
