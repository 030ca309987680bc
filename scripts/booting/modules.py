"""A kernel's shipped modules, and the order in which they load."""

import lzma
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


class BootError(Exception):
    """The guest did not boot, or gave no report."""


@dataclass(frozen=True)
class Module:
    name: str
    image: bytes
    required: bool


def module_name(path: Path) -> str:
    return path.name.split(".ko")[0].replace("-", "_")


def modules_under(folder: Path) -> dict[str, Path]:
    return {module_name(path): path for path in sorted(folder.rglob("*.ko*"))}


class ModuleTree:
    """The modules that get-kernel leaves beside a vmlinuz."""

    def __init__(self, vmlinuz: Path) -> None:
        self.root = vmlinuz.parent / "root"

    @cached_property
    def paths(self) -> dict[str, Path]:
        merged_usr = modules_under(self.root / "usr/lib/modules")
        return modules_under(self.root / "lib/modules") | merged_usr

    def load_order(self, wanted: list[str], required: bool = True) -> list[Module]:
        """These files or names, each after its dependencies. A file overrides the tree's copy."""
        given = {module_name(Path(word)): Path(word) for word in wanted if ".ko" in word}
        ordered: dict[str, Module] = {}

        def visit(name: str) -> None:
            if name in ordered:
                return
            path = given.get(name) or self.paths.get(name)
            if not path:
                raise BootError(f"no module {name} under {self.root}")
            image = path.read_bytes()
            if path.suffix == ".xz":
                image = lzma.decompress(image)
            depends = re.search(rb"\0depends=([\w,-]+)\0", image)
            for needed in depends[1].decode().split(",") if depends else []:
                visit(needed.replace("-", "_"))
            ordered[name] = Module(name, image, required)

        for word in wanted:
            visit(module_name(Path(word)))
        return list(ordered.values())
