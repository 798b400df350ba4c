"""What a module says before and after its functions: a first, quick pass over the stream."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO, NamedTuple

from ptxq.syntax.ir.printed_form import NotPrintedError, is_printed, seems_printed
from ptxq.syntax.ir.searching import lines_with_quotes, near_quotes
from ptxq.syntax.streams import PIECE, extent, section, whole_lines

_PROPERTY = re.compile(
    rb'"(?:(?<=triple = ")(?P<triple>[\w.-]*)'
    rb'|(?P<attributes>target-(?:cpu|features)"=[^\n]*)'
    rb'|amd(?:hsa|gpu)_code_object_version", i32 (?P<version>\d{3})'
    rb'|(?<=c")(?P<arch>__CUDA_ARCH)\\00")'
)
_GROUP = re.compile(rb"attributes #(\d+)")
_GLOBAL = re.compile(rb'@("[^"]*"|[\w.$-]+) =')
_CPU = re.compile(rb'target-cpu"="([\w-]*)')
_FEATURES = re.compile(rb'target-features"="([^"]*)')
_GPU_TRIPLES = (b"nvptx", b"amdgcn", b"spir", b"unknown", b"r600")
_LONGEST_LEAD = 4096


class TargetAttributes(NamedTuple):
    cpu: str = ""
    features: tuple[str, ...] = ()  # those that are switched on
    disabled: tuple[str, ...] = ()


class ModuleProperty(NamedTuple):
    """A triple, target attributes, a code object version, or the string "__CUDA_ARCH"."""

    line_start: int
    lead: bytes  # its line, up to the property
    name: str  # a group of `_PROPERTY`
    value: bytes


class Module:
    """A stream may hold several, one after the other, as dumps do."""

    def __init__(self, start: int, triple: bytes = b"") -> None:
        self.start = self.end = start
        self.is_excerpt = not triple
        self.is_for_cpu = bool(triple) and not triple.startswith(_GPU_TRIPLES)
        self.groups: dict[bytes, TargetAttributes] = {}  # the attribute groups that name a target
        self.has_inline_attributes = False
        self.code_object: int | None = None
        self.arch_strings: set[bytes] = set()  # the globals that hold "__CUDA_ARCH"


def modules_of(stream: IO[bytes], checks_form: bool = False) -> list[Module]:
    """From the stream's position on."""
    start, end = extent(stream)
    return modules_from(module_properties(stream, start, end, checks_form), start, end)


def module_properties(
    stream: IO[bytes], start: int, end: int, checks_form: bool, is_first: bool = True
) -> Iterator[ModuleProperty]:
    """Of any range of whole lines, so that several processes can share a stream.

    Raises NotPrintedError where it checks the form, which it does closely in the first piece.
    """
    for part in whole_lines(section(stream, start, end)):
        quoted = lines_with_quotes(part)
        if checks_form and not (is_printed(part) if is_first else seems_printed(part, quoted)):
            raise NotPrintedError
        for found in near_quotes(_PROPERTY, part) if _PROPERTY.search(quoted) else ():
            at, name = found.start(), str(found.lastgroup)
            earliest = max(at - _LONGEST_LEAD, 0)
            lead = part[part.rfind(b"\n", earliest, at) + 1 or earliest : at]
            if b";" not in lead:
                yield ModuleProperty(start + at - len(lead), lead, name, found[name])
        start, is_first = start + len(part), False


def modules_from(properties: Iterable[ModuleProperty], start: int, end: int) -> list[Module]:
    modules = [Module(start)]
    shared: dict[TargetAttributes, TargetAttributes] = {}
    for line_start, lead, name, value in properties:
        module = modules[-1]
        if name == "triple":
            module.end = line_start
            _merge_last(modules)
            modules.append(Module(line_start, value))
            # grep puts the line's number in front.
            modules[-1].is_excerpt |= not lead.startswith(b"target")
        elif name == "version":
            module.code_object = int(value) // 100
        elif name == "arch":
            module.arch_strings.update(_GLOBAL.findall(lead)[:1])
        elif module.is_for_cpu:
            continue
        elif group := _GROUP.search(lead):
            attributes = target_attributes(value)
            module.groups[group[1]] = shared.setdefault(attributes, attributes)
        else:
            module.has_inline_attributes = True
    modules[-1].end = end
    return modules


@lru_cache(maxsize=256)
def target_attributes(text: bytes) -> TargetAttributes:
    cpu, listed = _CPU.search(text), _FEATURES.search(text)
    features = listed[1].decode("latin-1").split(",") if listed else []
    signs = {each[1:]: each[:1] for each in features}  # the last one counts
    return TargetAttributes(
        cpu=cpu[1].decode() if cpu and cpu[1] != b"generic" else "",
        features=tuple(name for name, sign in signs.items() if sign == "+"),
        disabled=tuple(name for name, sign in signs.items() if sign == "-"),
    )


def _merge_last(modules: list[Module]) -> None:
    """Small modules that say the same are read as one, so that thousands cost no more."""
    if len(modules) > 1 and (last := modules[-1]).end - last.start < PIECE:
        before = modules[-2]
        if vars(before) == vars(last) | {"start": before.start, "end": before.end}:
            before.end = modules.pop().end
