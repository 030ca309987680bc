"""The commands that both programs run.

Names, lines and addresses are drawn from the released program's answers, so a seed always gives
the same commands, whatever the working tree does.
"""

import json
import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .programs import Program

# Member accesses to try on a variable of each type: chains of loads, bitfields, arrays, strings
# and anonymous unions. Some are missing on some kernels, which tests the errors too.
MEMBERS = {
    "struct file *": ["->f_inode->i_ino", "->f_path.dentry->d_name.name:string", "->f_flags:u8"],
    "struct inode *": ["->i_sb->s_id:string", "->i_uid", "->i_ctime_sec|(i_ctime.tv_sec)"],
    "struct sk_buff *": ["->pkt_type", "->ip_summed", "->cb[3]", "->dev->name:string", "->len"],
    "struct sock *": ["->__sk_common.skc_dport", "->__sk_common.skc_reuse", "->sk_err:s16"],
    "struct task_struct *": ["->comm", "->__state|state", "->in_execve", "->cred->uid", "->se"],
    "struct device *": ["->kobj.name:string", "->offline", "->parent->devt:x16", "->no_member"],
    "struct net_device *": ["->name:string", "->dev_addr:x8[6]", "->_tx[1].state"],
    "struct page *": ["->flags", "->_refcount", "->lru.next->prev"],
    "struct list_head *": ["->next->next->prev", "[1].next"],
    "const char *": [":string", ":ustring", "[2]", "[0]:char", "[1]@user"],
}
CASTS = ["u8", "s8", "x16", "s16", "u32", "s32", "s64", "x64", "symbol", "symstr", "string",
         "b4@2/32", "u32[4]", "%pd"]
RAW_ARGUMENTS = ["$arg1", "$arg7:u32", "$stack2", "$stack", "$comm", "@jiffies", "jiffies", "\\5",
                 "%di", "%x0", "+8(%si):u16", "+8(%x1):u16", "+u0($arg2):string", "$retval", "+8("]
BAD_COMMANDS = [
    "", "nonsense", "probe", "probe vfs_read", "probe -k 0.0 vfs_read", "where --nonsense",
    "probe --all-kernels vfs_read", "probe --all-kernels --format nonsense vfs_read",
    "check --all-kernels /nonexistent", "list 0.0", "diff 0.0 0.1 vfs_read",
]


@dataclass(frozen=True)
class Case:
    name: str
    arguments: tuple[str, ...]
    stdin: str = ""


def case(name: str, *arguments: str, lines: Sequence[str] = ()) -> Case:
    return Case(name, arguments, "".join(f"{line}\n" for line in lines))


def text_and_json(name: str, *arguments: str, lines: Sequence[str] = ()) -> Iterator[Case]:
    yield case(name, *arguments, lines=lines)
    yield case(f"{name} json", *arguments, "--json", lines=lines)


class KernelCases:
    """The cases for one kernel, around a random sample of its functions."""

    def __init__(self, released: Program, kernel: Path, size: int, seed: int) -> None:
        self.released = released
        self.release = kernel.name
        self.random = random.Random(f"{seed} {self.release}")
        names = released.run(["funcs", "-k", self.release, "--all"]).stdout.split()
        self.functions = self.random.sample(names, size)
        self.globs = [f"{name[:6]}*" for name in self.functions[:10] if name[0] != "_"]
        scopes = self._ask("specs", "vars", "--all", *self.functions)
        self.sites = [self.random.choice(scope["sites"]) for scope in scopes if scope["sites"]]
        self.line_specs = list(self._line_specs())
        self.argument_specs = list(self._argument_specs())

    def _ask(self, key: str, command: str, *arguments: str) -> Any:
        output = self.released.run([command, "--json", "-k", self.release, *arguments])
        return json.loads(output.stdout)["kernels"][0][key]

    def _line_specs(self) -> Iterator[str]:
        for listing in self._ask("listings", "lines", *self.functions):
            if listing.get("lines"):
                line = self.random.choice(listing["lines"])
                yield self.random.choice([f"{listing['function']}:{line['relative']}",
                                          f"{listing['file']}:{line['line']}"])

    def _argument_specs(self) -> Iterator[str]:
        for site in self.sites:
            function = site["function"]
            yield f"{function} {self.random.choice(RAW_ARGUMENTS)}"
            for variable in site["variables"][:3]:
                name = variable["name"]
                yield f"{function} {name}:{self.random.choice(CASTS)}"
                for access in MEMBERS.get(variable.get("c_type"), []):
                    yield f"{function} {name}{access}"

    def _place(self, site: Any, offset: int) -> str:
        module = f"{site['module']}:" if site["module"] else ""
        return f"{module}{site['symbol']}+{offset}"

    def _nearby_places(self) -> list[str]:
        return [self._place(site, site["offset"] + self.random.randrange(40))
                for site in self.sites for _ in range(3)]

    def _definitions(self) -> list[str]:
        """Lines for `check`: generated ones, refused ones too, and some at arbitrary offsets."""
        specs = "".join(f"{name} $params\n{name}%return $retval\n" for name in self.functions)
        generated = self.released.run(["probe", "-k", self.release, "--force", "-f", "-"], specs)
        lines = generated.stdout.splitlines()
        lines = self.random.sample(lines, min(len(lines), 5 * len(self.functions)))
        for number, place in enumerate(self._nearby_places()):
            argument = self.random.choice(["", *RAW_ARGUMENTS])
            lines.append(f"{self.random.choice('pppr')}:random/e{number} {place} {argument}")
        return lines

    def _log_lines(self) -> Iterator[str]:
        """Link-time addresses and backtrace lines, for `where`."""
        for place in self._ask("places", "where", *self._nearby_places()):
            if place.get("address"):
                yield place["address"]
            if place.get("size"):
                module = f" [{place['module']}]" if place["module"] else ""
                yield f"[ 1.5]  {place['symbol']}+{place['offset']:#x}/{place['size']:#x}{module}"

    def sampled(self) -> Iterator[Case]:
        kernel = ("-k", self.release)
        names, few = self.functions, self.functions[:20]
        with_params = [f"{name} $params" for name in names + self.globs]
        for name, specs in {
            "$params": with_params,
            "$vars": [f"{name} $vars" for name in names],
            "$retval": [f"{name}%return $retval" for name in names + self.globs],
            "lines": [f"{spec} $vars" for spec in self.line_specs],
            "offsets": [f"{place} $params" for place in self._nearby_places()],
            "members and casts": self.argument_specs,
        }.items():
            yield from text_and_json(f"probe {name}", "probe", *kernel, "-f", "-", lines=specs)
        for option in ("--force", "--no-inlines", "--before-load", "--split", "--strict",
                       "--max-sites=3", "--group=mine", "--within=*_init"):
            specs = self.random.sample(with_params, len(with_params) // 4)
            yield case(f"probe {option}", "probe", *kernel, option, "-f", "-", lines=specs)
        for name in few:
            yield case("probe one", "probe", *kernel, f"{name} $params")
            yield case("probe bootconfig", "probe", *kernel, "--format=bootconfig", f"{name} $vars")
        yield from text_and_json("funcs", "funcs", *kernel, *self.globs)
        yield from text_and_json("funcs --all", "funcs", *kernel, "--all", *self.globs, *few)
        yield from text_and_json("vars", "vars", *kernel, "--all", "--range", *names)
        yield from text_and_json("vars lines", "vars", *kernel, *self.line_specs)
        yield case("vars --externs", "vars", *kernel, "--externs", "--no-inlines", *few[:5])
        yield from text_and_json("lines", "lines", *kernel, *names)
        files = sorted({site["file"] for site in self.sites[:20] if site.get("file")})
        yield from text_and_json("lines files", "lines", *kernel, *files)
        yield from text_and_json("sym", "sym", *kernel, *names, *self.globs, "jiffies", "no_such")
        yield from text_and_json("where", "where", *kernel, *self._nearby_places())
        yield from text_and_json("where log", "where", *kernel, "-f", "-",
                                 lines=list(self._log_lines()))
        definitions = self._definitions()
        yield from text_and_json("check", "check", *kernel, "-", lines=definitions)
        yield case("check --before-load", "check", *kernel, "--before-load", "-", lines=definitions)

    def exhaustive(self) -> Iterator[Case]:
        kernel = ("-k", self.release)
        for spec in ("* $params", "* $vars", "*%return $retval"):
            yield case(f"probe '{spec}'", "probe", *kernel, spec)
        yield from text_and_json("funcs '*'", "funcs", *kernel)
        yield from text_and_json("funcs --all '*'", "funcs", *kernel, "--all")
        # The JSON of a whole kernel takes gigabytes to parse, so it is compared in slices.
        for start in [*string.ascii_lowercase, "__[a-h]", "__[!a-h]", "_[!_]", "[!a-z_]"]:
            spec = f"{start}* $params"
            yield case(f"probe '{spec}' json", "probe", *kernel, "--json", spec)


def cases_across(kernels: Sequence[KernelCases]) -> Iterator[Case]:
    """The commands that take several kernels, or none."""
    first = kernels[0]
    specs = [f"{name} $params" for name in first.functions] + first.argument_specs[::8]
    for other in kernels[1:]:
        for old, new in ((first, other), (other, first)):
            yield from text_and_json("diff", "diff", old.release, new.release, "-f", "-",
                                     lines=specs)
    optional = [f"?{name} $params" for name in first.functions]
    for form in ("matrix", "json", "script"):
        yield case(f"probe {form}", "probe", "--all-kernels", f"--format={form}", "-f", "-",
                   lines=optional)
    yield case("probe matrix", "probe", "--all-kernels", "--format=matrix", "-f", "-", lines=specs)
    for options in ("", "--kernels", f"--modules -k {first.release}"):
        yield from text_and_json("list", "list", *options.split())
    yield case("list --names", "list", "--names")
    for command in BAD_COMMANDS:
        yield case("usage error", *command.split())
