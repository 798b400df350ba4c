"""Which blocks of a function survive once `__nvvm_reflect` and AMD's `__oclc_*` are folded."""

import operator
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from itertools import groupby

from ptxq.lookup.targets.macros import macros
from ptxq.lookup.targets.processors import processors
from ptxq.model.vendors import Arch
from ptxq.scan.liveness import ALWAYS, NEVER, Liveness, undecided
from ptxq.scan.masks import bits
from ptxq.syntax.ir.blocks import Instruction, Label, labels_and_instructions
from ptxq.syntax.ir.functions import Function
from ptxq.syntax.ir.slices import (
    Outline,
    control_flow,
    entry_end,
    forward_slice,
    outline_of,
    text_of,
)

QUERIES = frozenset(
    {b"__nvvm_reflect", b"llvm.nvvm.reflect", b"__oclc_", b"llvm.amdgcn.wavefrontsize"}
)
DOUBT = "a branch on `__nvvm_reflect` or its like"

# For each group of processors: a number, or None where it is not known.
Values = tuple[int | None, ...]

_QUERY_NAMES = tuple(each.decode() for each in QUERIES)
_LARGEST_REMEMBERED = 2000  # lines
_UNDECIDED = undecided(DOUBT)
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_, "or": operator.or_, "xor": operator.xor, "add": operator.add,
    "sub": operator.sub,
}  # fmt: skip


def block_liveness(
    function: Function, arch_strings: Collection[bytes]
) -> list[tuple[int, Liveness]]:
    """The offset of each run of blocks that the same processors keep, with those processors."""
    text = function.text()
    control, labels = control_flow(text)
    sources = [*QUERIES.intersection(function.calls), *arch_strings]
    lines = forward_slice(text, sources) | control
    follow = _remembered if len(lines) <= _LARGEST_REMEMBERED else _followed
    starts, runs = [0, *labels], follow(outline_of(lines), frozenset(arch_strings))
    # In faulty IR, a line of the slice may look like one more label.
    return [(starts[place], live) for place, live in runs if place < len(starts)]


def calls_always_kept(function: Function) -> int:
    """How many of its first calls no query can drop.

    They are those before the first query, if that is in the entry block and no `select` follows.
    """
    piece, calls = function.piece, function.calls
    before = min(map(calls.index, QUERIES.intersection(calls)))
    end = entry_end(piece, function.start, function.end)
    query = piece.find(b"@" + calls[before], function.start, end)
    return before if query >= 0 and piece.find(b" select ", query, end) < 0 else 0


def _followed(outline: Outline, arch_strings: frozenset[bytes]) -> list[tuple[int, Liveness]]:
    """The place of each run's first block, from the branches and the lines that use a query."""
    blocks = [""]
    edges: dict[str, list[tuple[str, Liveness]]] = {"": []}
    values: dict[str, Values] = {}
    tainted = values.keys()
    arch_pointers: set[str] = set()
    selecting: set[str] = set()
    block = ""
    for line in labels_and_instructions(text_of(outline)):
        if isinstance(line, Label):
            if len(blocks) == 1 and not edges[""]:  # the entry block has a name
                edges[""].append((line.name, ALWAYS))
            block = line.name
            blocks.append(block)
            edges[block] = []
            continue
        used, named, successors = line.locals(), line.globals(), line.successors()
        if not named and not successors and tainted.isdisjoint(used):
            continue
        result, operation = line.result, line.operation
        is_arch = not arch_pointers.isdisjoint(used) or any(
            name.encode("latin-1") in arch_strings for name in named
        )
        if successors:
            edges[block] += _edges(line, successors, values.get(used[0] if used else ""))
        elif result and any(name.lstrip('"').startswith(_QUERY_NAMES) for name in named):
            is_isa = "__oclc_ISA_version" in named and operation == "load"
            values[result] = _versions(Arch.NVVM if is_arch else Arch.AMDGCN if is_isa else None)
        elif result and is_arch:
            arch_pointers.add(result)
            values[result] = _versions(None)
        elif not tainted.isdisjoint(used):
            if result:
                values[result] = _folded(line, values)
                if operation == "select" and not tainted >= set(used):
                    selecting.add(block)  # the call that gives the other operand may be dropped
            elif operation == "store":  # unoptimised code keeps its variables in memory
                values[used[-1]] = _versions(None)
    liveness = _flow(edges)
    for block in selecting & liveness.keys():
        liveness[block] = liveness[block].both(_UNDECIDED)
    in_order = enumerate(liveness.get(block, _UNDECIDED) for block in blocks)
    return [next(run) for _, run in groupby(in_order, operator.itemgetter(1))]


# Functions that differ in all else often branch alike.
_remembered = lru_cache(maxsize=1024)(_followed)


@cache
def _groups() -> dict[tuple[str, int | None], int]:
    """The processors that reflect each version."""
    groups: dict[tuple[str, int | None], int] = {}
    for each in processors():
        if each.arch == Arch.NVVM:
            version = int(macros(each.name)["__CUDA_ARCH__"])
        elif not each.is_generic:
            major, minor, stepping = each.name[3:-2], each.name[-2], each.name[-1]
            version = int(major) * 1000 + int(minor) * 100 + int(stepping, 16)
        key = each.arch, None if each.is_generic else version
        groups[key] = groups.get(key, 0) | bits()[each.name]
    return groups


@cache
def _versions(arch: Arch | None) -> Values:
    return tuple(version if own == arch else None for own, version in _groups())


def _folded(instruction: Instruction, values: dict[str, Values]) -> Values:
    operands = tuple(
        (each,) * len(_groups()) if isinstance(each, int) else values.get(each) or _versions(None)
        for each in instruction.operands()
    )
    return _applied(
        instruction.operation, instruction.predicate(), instruction.is_boolean(), operands
    )


@lru_cache(maxsize=1024)
def _applied(
    operation: str, comparison: str, is_truth: bool, operands: tuple[Values, ...]
) -> Values:
    if operation in ("zext", "freeze") and operands:
        return operands[0]
    if operation == "select" and len(operands) == 3:
        return tuple(
            (a if a == b else None) if test is None else a if test else b
            for test, a, b in zip(*operands, strict=True)
        )
    if len(operands) != 2 or not (comparison or operation in _ARITHMETIC):
        return _versions(None)
    function = getattr(operator, comparison[-2:]) if comparison else _ARITHMETIC[operation]
    is_unsigned = comparison.startswith("u")
    absorbing = {"and": 0, "or": 1}.get(operation, -1) if is_truth else -1

    def fold(a: int | None, b: int | None) -> int | None:
        if a is None or b is None:
            return absorbing if absorbing >= 0 and absorbing in (a, b) else None
        return int(function(a % (1 << 32), b % (1 << 32)) if is_unsigned else function(a, b))

    return tuple(map(fold, *operands))


def _edges(
    branch: Instruction, labels: list[str], tested: Values | None
) -> list[tuple[str, Liveness]]:
    if tested is None or branch.operation not in ("br", "switch") or len(labels) < 2:
        return [(label, ALWAYS) for label in labels]
    cases = {0: labels[1]} if branch.operation == "br" else branch.cases()
    taken = dict.fromkeys(labels, 0)
    unknown = 0
    for value, mask in zip(tested, _groups().values(), strict=True):
        if value is None:
            unknown |= mask
        else:
            taken[cases.get(value, labels[0])] |= mask
    return [(label, Liveness(mask, mask | unknown, DOUBT)) for label, mask in taken.items()]


def _flow(edges: dict[str, list[tuple[str, Liveness]]]) -> dict[str, Liveness]:
    liveness = {"": ALWAYS}
    pending = [""]
    while pending:
        block = pending.pop()
        for label, edge in edges.get(block, ()):
            before = liveness.get(label)
            after = (before or NEVER).either(liveness[block].both(edge))
            if before is None or after[:2] != before[:2]:
                liveness[label] = after
                pending.append(label)
    return _rejoined(edges, liveness)


def _rejoined(
    edges: dict[str, list[tuple[str, Liveness]]], liveness: dict[str, Liveness]
) -> dict[str, Liveness]:
    """Where all the ways out of an undecided branch meet again, the doubt ends."""
    for block, own in edges.items():
        ways = [{label, *_only_successor(edges, label)} for label, _ in own]
        if block in liveness and len(ways) > 1:
            for label in set.intersection(*ways) & liveness.keys():
                liveness[label] = liveness[label].either(liveness[block])
    return liveness


def _only_successor(edges: dict[str, list[tuple[str, Liveness]]], block: str) -> list[str]:
    own = edges.get(block, [])
    return [own[0][0]] if len(own) == 1 else []
