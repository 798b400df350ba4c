"""What a call calls, and which parameter of an intrinsic each of its arguments becomes.

The order is the one that a compiler showed, as the links of the index record it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ptxq.errors import BadNameError, NotFoundError
from ptxq.index import rows
from ptxq.lookup.names.resolver import resolve
from ptxq.model.kinds import C_KINDS, LIBRARY_KINDS, Category, Kind, LinkType
from ptxq.syntax.c.arguments import arguments_at
from ptxq.syntax.ir.overloads import split_signature

_PASSED = re.compile(r"(?:[zs]ext |trunc |\*)?(?P<name>\w+)(?:\[0:(?P<count>\d+)\]| != 0)?")


class Intrinsic(NamedTuple):
    name: str
    arch: str
    suffix: str  # the overload's types, as far as the call gives them
    signature: str
    overloads: int
    parameters: tuple[str, ...]  # their types and attributes
    names: tuple[str, ...]  # of the parameters
    family: str
    summary: str
    is_removed: bool


class Parameter(NamedTuple):
    name: str
    declaration: str = ""
    place: int | None = None  # among the intrinsic's parameters
    is_indirect: bool = False  # it points to the values that the intrinsic gets from there on


class Callee(NamedTuple):
    """One thing that a name means: an overload of a function, or one lowering of an operation."""

    name: str
    kind: str
    arch: str
    summary: str
    parameters: tuple[Parameter, ...]
    intrinsic: Intrinsic | None = None
    prototype: str = ""
    condition: str = ""  # on the constants that choose this intrinsic among several


@lru_cache(maxsize=4096)
def intrinsic_named(name: str) -> Callee | None:
    try:
        matches = [each for each in resolve(name) if each.kind == Kind.LLVM]
    except (NotFoundError, BadNameError):
        return None
    if not matches or not (own := _intrinsic(matches[0].entry, matches[0].suffix)):
        return None
    names = own.names if len(own.names) == len(own.parameters) else [""] * len(own.parameters)
    parameters = map(Parameter, names, own.parameters, range(len(names)))
    return Callee(own.name, Kind.LLVM, own.arch, own.summary, tuple(parameters), own)


@lru_cache(maxsize=4096)
def callees_named(name: str, is_operation: bool = False) -> tuple[Callee, ...]:
    """The GPU functions or MLIR operations of a name, those that are one intrinsic first."""
    kinds = [Kind.MLIR] if is_operation else [*C_KINDS, *LIBRARY_KINDS]
    found = rows(
        "SELECT id, category, n.kind, coalesce(n.arch, e.arch), link, coalesce(suffix, ''),"
        " coalesce(detail, ''), prototype, coalesce(note, ''), coalesce(summary, '')"
        " FROM names n JOIN entries e ON id = entry"
        " WHERE n.name = ?1 AND n.name = ?1 COLLATE BINARY AND prototype IS NOT NULL"
        " AND coalesce(n.arch, e.arch) IN ('nvvm', 'amdgcn', 'generic')"
        " ORDER BY link NOT IN ('same', 'wrapper'), id, place",
        name,
    )
    callees = []
    for entry, category, kind, arch, link, suffix, detail, prototype, note, summary in found:
        is_whole = link in (LinkType.SAME, LinkType.WRAPPER)
        if kind not in kinds or not (is_whole or category != Category.INTRINSIC or is_operation):
            continue
        intrinsic = _intrinsic(entry, suffix) if is_whole else None
        parameters = _parameters(name, prototype, is_operation)
        if kind in LIBRARY_KINDS:
            parameters = tuple(map(_of_bitcode, parameters))
        if intrinsic:
            parameters = _placed(parameters, detail, link == LinkType.SAME, intrinsic)
        own = summary if is_whole or category != Category.INTRINSIC else ""
        callees.append(Callee(name, kind, arch, own, parameters, intrinsic, prototype, note))
    return tuple(callees)


def _intrinsic(entry: int, suffix: str) -> Intrinsic | None:
    [(name, arch, signature, overloads, names, family, summary, until)] = rows(
        "SELECT name, arch, signature, coalesce(overloads, ''), coalesce(arguments, ''),"
        " coalesce(family, ''), coalesce(summary, ''), until FROM entries WHERE id = ?",
        entry,
    )
    if not name.startswith("llvm.") or not signature:
        return None
    parameters = tuple(split_signature(signature)[1])
    return Intrinsic(
        name, arch, suffix, signature, len(overloads.split()), parameters, tuple(names.split()),
        family, summary, until is not None,
    )  # fmt: skip


def _parameters(name: str, prototype: str, is_operation: bool) -> tuple[Parameter, ...]:
    opening = re.search(rf"{re.escape(name.rpartition('::')[2])}\(", prototype)
    spans = arguments_at(prototype, opening.end() - 1) if opening else None
    declarations = [span.of(prototype).strip() for span in spans or ()]
    if is_operation:
        # Integer attributes follow the operands, where an operation hands all on in order.
        integers = re.findall(r"(\w+) = (\d+) : i", prototype)
        operands = (Parameter(each.partition(":")[0][1:], each) for each in declarations)
        return (*operands, *(Parameter(*each) for each in integers))
    return tuple(
        Parameter((re.findall(r"\w+|\.\.\.", each.partition("=")[0]) or [""])[-1], each)
        for each in declarations
    )


def _of_bitcode(parameter: Parameter) -> Parameter:
    """Bitcode keeps only the types."""
    return parameter._replace(name="pointer" if "ptr" in parameter.declaration else "input")


def _placed(
    parameters: Sequence[Parameter], detail: str, is_same: bool, intrinsic: Intrinsic
) -> tuple[Parameter, ...]:
    count = len(intrinsic.parameters)
    if is_same:
        return tuple(
            each._replace(place=place if place < count else None)
            for place, each in enumerate(parameters)
        )
    passed = {name: rest for name, *rest in reversed(list(_passed(detail)))}
    return tuple(
        each._replace(place=found[0], is_indirect=bool(found[1]))
        # An operation's attribute shows as the number that the probe gave it.
        if (found := passed.get(each.name) or passed.get(each.declaration)) and found[0] < count
        else each
        for each in parameters
    )


def _passed(detail: str) -> Iterator[tuple[str, int, bool]]:
    """From `(poison, b[0:8], c)`: each name, its place, and whether it is read through."""
    place = 0
    for item in detail.partition("(")[2].removesuffix(")").split(", "):
        found = _PASSED.fullmatch(item)
        if found:
            yield found["name"], place, bool(found["count"]) or item[0] == "*"
        place += int(found["count"] or 1) if found else 1
