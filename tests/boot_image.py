#!/usr/bin/env python3
"""Makes boot images of a kernel that was linked from testdata/boot/. tests/boot.bash calls it."""
import argparse
import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

R_AARCH64_RELATIVE = 0x403
R_390_RELATIVE, R_390_64 = 12, 22
# The order of the tables, as each of these releases has it.
LAYOUTS = {
    "4.19": "offsets base count names markers tokens index",
    "5.10": "offsets base count names markers tokens index",
    "6.2": "offsets base count names markers sequences tokens index",
    "6.12": "count names markers tokens index offsets base sequences",
    "7.3": "count names markers tokens index offsets sequences",
    "unknown": "count names markers tokens index sequences offsets base",
}


class Symbol(NamedTuple):
    address: int
    type: str
    name: str


class Kernel:
    def __init__(self, path: Path):
        self.data = bytearray(path.read_bytes())
        self.order = ">" if self.data[5] == 2 else "<"
        rows = subprocess.check_output(["llvm-nm", "-n", "--defined-only", path], text=True)
        self.symbols = [Symbol(int(address, 16), type, name)
                        for address, type, name in map(str.split, rows.splitlines())
                        if type not in "aA" and name[0] != "$" and not name.startswith(".L")]
        self.address = {symbol.name: symbol.address for symbol in self.symbols}

    def offset_of(self, address: int) -> int:
        table, = struct.unpack_from(self.order + "Q", self.data, 0x28)
        count, = struct.unpack_from(self.order + "H", self.data, 0x3c)
        for header in range(table, table + 64 * count, 64):
            start, offset, size = struct.unpack_from(self.order + "QQQ", self.data, header + 16)
            if start <= address < start + size:
                return int(offset + address - start)
        sys.exit(f"no section holds {address:#x}")

    def is_text(self, symbol: Symbol) -> bool:
        return any(self.address[start] <= symbol.address < self.address[end] or symbol.name == end
                   for start, end in (("_stext", "_etext"), ("_sinittext", "_einittext")))


def name_tables(symbols: list[Symbol], word: str) -> dict[str, bytes]:
    """Each character is its own token, and a few words take the codes that are left."""
    tokens = [bytes([code]) if 32 < code < 127 else b"" for code in range(256)]
    tokens[200:203] = b"traceable_", b"with_sites_", b"blacklisted_"
    names, markers = b"", b""
    for i, symbol in enumerate(symbols):
        if i % 256 == 0:
            markers += struct.pack(word, len(names))
        text = (symbol.type + symbol.name).encode()
        for code in range(200, 203):
            text = text.replace(tokens[code], bytes([code]))
        size = len(text)
        names += bytes([size] if size < 128 else [size & 127 | 128, size >> 7]) + text
    by_name = sorted(range(len(symbols)), key=lambda i: symbols[i].name)
    return {"count": struct.pack(word, len(symbols)), "names": names, "markers": markers,
            "tokens": b"".join(token + b"\0" for token in tokens),
            "index": b"".join(struct.pack(word[0] + "H", sum(len(t) + 1 for t in tokens[:i]))
                              for i in range(256)),
            "sequences": b"".join(i.to_bytes(3, "big") for i in by_name)}


def add_kallsyms(options: argparse.Namespace) -> None:
    kernel = Kernel(options.file)
    pc_relative = options.layout == "7.3"
    symbols = [symbol for symbol in kernel.symbols
               if (kernel.is_text(symbol) or not options.text_only)
               and (symbol.address >= kernel.address["_text"] or not pc_relative)]
    tables = name_tables(symbols, kernel.order + ("Q" if options.layout == "4.19" else "I"))
    addresses = [symbol.address for symbol in symbols]
    base = min(address for address in addresses if address >= kernel.address["_text"])
    if options.damage == "shifted":
        text = range(kernel.address["_stext"] + 1, kernel.address["_etext"])
        addresses = [address + 4 * (address in text) for address in addresses]
    elif options.damage == "paired-wrongly":
        addresses = addresses[1:] + addresses[-1:]
    start, out = kernel.address["room_for_kallsyms"], b""
    for table in LAYOUTS[options.layout].split():
        out += bytes(-len(out) % (4 if pc_relative else 8))
        if table == "base":
            out += struct.pack(kernel.order + "Q", base)
        elif table != "offsets":
            out += tables[table]
        else:
            for address in addresses:
                if pc_relative:
                    value = address - (start + len(out))
                elif addresses[0] < base:
                    value = address if address < base else base - 1 - address
                else:
                    value = address - base
                out += struct.pack(kernel.order + "i", value)
    assert len(out) <= 12288
    offset = kernel.offset_of(start)
    kernel.data[offset:offset + len(out)] = out
    options.file.write_bytes(kernel.data)


def flat_copy(path: Path) -> bytearray:
    return bytearray(subprocess.check_output(["llvm-objcopy", "-O", "binary", path, "-"]))


def make_image(options: argparse.Namespace) -> None:
    kernel = Kernel(options.file)
    start = kernel.address["_text"]
    image = flat_copy(options.file)
    struct.pack_into("<QQQ", image, 8, 0, kernel.address["_end"] - start, 0xa)
    image[0x38:0x3c] = b"ARMd"
    # With RELR, the linker leaves each pointer in place. With RELA, it leaves a zero.
    if not options.relr:
        entries = b""
        for offset in range(0, len(image) - 7, 8):
            value, = struct.unpack_from("<Q", image, offset)
            if start <= value <= kernel.address["_end"]:
                entries += struct.pack("<QQQ", start + offset, R_AARCH64_RELATIVE, value)
                image[offset:offset + 8] = bytes(8)
        assert len(entries) <= 8192
        offset = kernel.address["room_for_relocations"] - start
        image[offset:offset + len(entries)] = entries
    sys.stdout.buffer.write(image)


def make_bzimage(options: argparse.Namespace) -> None:
    """The compressed kernel is on standard input."""
    plain, payload = options.file.read_bytes(), sys.stdin.buffer.read()
    if not payload.startswith(b"\x1f\x8b"):
        payload += struct.pack("<I", len(plain))
    release = re.search(rb"Linux version (\S+)", plain)
    setup, decompressor = bytearray(1024), bytes(100)
    setup[0x1f1] = 1
    struct.pack_into("<4sH", setup, 0x202, b"HdrS", 0x20f)
    struct.pack_into("<H", setup, 0x20e, 0x100)
    struct.pack_into("<II", setup, 0x248, len(decompressor), len(payload))
    struct.pack_into("64s", setup, 0x300, release[1] if release else b"")
    sys.stdout.buffer.write(setup + decompressor + payload + b"the rest of the decompressor")


def make_zboot(options: argparse.Namespace) -> None:
    payload = options.file.read_bytes()
    header = struct.pack("<4s4sII", b"MZ", b"zimg", 256, len(payload)).ljust(256, b"\0")
    sys.stdout.buffer.write(header + payload + b"the rest of the decompressor")


def relocate_blacklist(kernel: Kernel, image: bytearray) -> list[int]:
    """Leaves its pointers to .dynsym, as -pie may. Returns the bounds for struct vmlinux_info."""
    start, room = kernel.address["_text"], kernel.address["room_for_relocations"]
    symbols, entries = bytes(24), struct.pack(">QQQ", room - 8, R_390_RELATIVE, start)
    for address in range(kernel.address["__start_kprobe_blacklist"],
                         kernel.address["__stop_kprobe_blacklist"], 8):
        entries += struct.pack(">QIIQ", address, len(symbols) // 24, R_390_64, 0)
        symbols += bytes(8) + image[address - start:address - start + 8] + bytes(8)
        image[address - start:address - start + 8] = bytes(8)
    image[room - start:room - start + len(symbols + entries)] = symbols + entries
    return [room, room + len(symbols), room + len(symbols + entries)]


def make_s390_image(options: argparse.Namespace) -> None:
    """With --pie it is laid out as in 6.1, and without as in 6.12."""
    kernel, plain = Kernel(options.file), flat_copy(options.file)
    start, bss = kernel.address["_text"], kernel.address["__bss_start"]
    info = [start, bss - start, kernel.address["_end"] - bss,
            kernel.address["__start_mcount_loc"], 8, kernel.address["key"], 8]
    if options.pie:
        info = [start, *info, *relocate_blacklist(kernel, plain)]
    else:
        info += [kernel.address["key"], kernel.address["key"] + 8, 0x3000]
    release = re.search(rb"Linux version (\S+)", plain)
    image = bytearray(0x11000)
    struct.pack_into(">4I", image, 0, 0x80000, 0x80000200, 0x2000018, 0x60000050)
    struct.pack_into(">Q", image, 0x10428, 0x10800)
    struct.pack_into("64s8s", image, 0x10800, release[1] if release else b"", b"\xfd7zXZ")
    image += struct.pack(f">{len(info)}Q", *info) + b"\0\0" + b"10000 8 startup".ljust(22, b"\0")
    if options.compressor:
        image += subprocess.check_output(options.compressor.split(), input=plain)
        if not options.compressor.startswith("gzip"):
            image += struct.pack("<I", len(plain))
    else:
        image = image.ljust(0x100000, b"\0") + plain
    sys.stdout.buffer.write(image + bytes(-(len(image) + 32) % 4096 + 27) + b" zIPL")


def main() -> None:
    commands = {"kallsyms": add_kallsyms, "image": make_image, "bzimage": make_bzimage,
                "zboot": make_zboot, "s390": make_s390_image}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("file", type=Path)
    parser.add_argument("--layout", choices=LAYOUTS, default="6.12")
    parser.add_argument("--text-only", action="store_true", help="no CONFIG_KALLSYMS_ALL")
    parser.add_argument("--damage", choices=["shifted", "paired-wrongly"])
    parser.add_argument("--relr", action="store_true")
    parser.add_argument("--pie", action="store_true")
    parser.add_argument("--compressor", help="for s390; a command")
    options = parser.parse_args()
    commands[options.command](options)


main()
