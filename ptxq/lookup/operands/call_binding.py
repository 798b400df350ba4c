"""Pairs the arguments of a call with the parameters of what it calls."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ptxq.index import rows
from ptxq.lookup.operands.callees import Callee, Parameter, callees_named, intrinsic_named
from ptxq.model.vendors import Arch
from ptxq.syntax.call_nodes import Argument, Call

_ARCHES = (Arch.NVVM, Arch.AMDGCN, Arch.GENERIC)
_UNKNOWN = Parameter("")
_SLOT = re.compile(r"(?:(?P<keyword>\w+)=)?(?P<sign>%?)(?P<name>\w+)(?P<mark>[?*]?)")
_PROBED_ATTRIBUTE = re.compile(r"[{,] ?(\w+)(?: = [^,}]*?(\w+)>?(?: : \w+)?)?(?=[,}])")
_SEGMENTS = ("operandSegmentSizes", "operand_segment_sizes")

Pairs = tuple[tuple[Argument, Parameter], ...]


class BoundCall(NamedTuple):
    callee: Callee
    pairs: Pairs  # every argument and attribute, in the order written
    is_certain: bool = True  # False where the text fits several intrinsics equally well


class _Slot(NamedTuple):
    keyword: str
    is_operand: bool
    name: str
    mark: str


def bound(call: Call) -> list[BoundCall]:
    """One for each vendor that has the name."""
    if call.name.startswith("llvm."):
        callee = intrinsic_named(call.name)
        return [BoundCall(callee, _in_order(call, callee))] if callee else []
    is_operation = call.form != "call"
    name = call.name if is_operation else _unqualified(call.name)
    callees = callees_named(name, is_operation)
    by_arch = [[each for each in callees if each.arch == arch] for arch in _ARCHES]
    return [(_operation if is_operation else _function)(call, own) for own in by_arch if own]


def bound_for(call: Call, arch: str) -> BoundCall | None:
    """Where CUDA and HIP both have the function, the architecture chooses."""
    found = bound(call)
    return next((each for each in found if each.callee.arch == arch), found[0]) if found else None


def _unqualified(name: str) -> str:
    scoped = "::".join(name.split("::")[-2:])
    return scoped if callees_named(scoped) else name.rpartition("::")[2]


def _in_order(call: Call, callee: Callee) -> Pairs:
    parameters = callee.parameters
    rest = parameters[-1] if parameters and parameters[-1].declaration == "..." else _UNKNOWN
    padded = (*parameters, *[rest] * len(call.arguments))
    return tuple(zip(call.arguments, padded, strict=False))


def takes_count(callee: Callee, count: int) -> bool:
    listed = [each.declaration for each in callee.parameters]
    least = sum("=" not in each and each != "..." for each in listed)
    return least <= count and (count <= len(listed) or "..." in listed)


def _function(call: Call, callees: Sequence[Callee]) -> BoundCall:
    fitting = [each for each in callees if takes_count(each, len(call.arguments))] or callees
    chosen = [each for each in fitting if _meets_condition(call, each)] or fitting
    callee = chosen[0]
    if len({each.summary for each in chosen}) > 1:
        # A function with overloads has a summary of its own, which covers them all.
        callee = next((each for each in chosen if not each.intrinsic), callee)
    is_certain = len({each.intrinsic and each.intrinsic.name for each in chosen}) == 1
    return BoundCall(callee, _in_order(call, callee), is_certain)


def _meets_condition(call: Call, callee: Callee) -> bool:
    values = {parameter.name: argument.value for argument, parameter in _in_order(call, callee)}
    wanted = re.findall(r"\b([a-z]) is (\d+)\b", callee.condition)
    return all(values.get(name) in (None, int(value)) for name, value in wanted)


def _operation(call: Call, callees: Sequence[Callee]) -> BoundCall:
    generic, custom, passed = _slots(call.name)
    if call.form == "custom" and custom:
        named = list(_by_syntax(call.arguments, custom))
    else:
        named = [(each, each.name or name) for each, name in _by_segments(call, generic)]
    named += [(each, each.name) for each in call.attributes if each.name not in _SEGMENTS]
    named.sort(key=lambda pair: pair[0].span)
    scores = [_likeness(call, named, each) for each in callees]
    best = [each for each, score in zip(callees, scores, strict=True) if score == max(scores)]
    callee = best[0]
    parameters = {each.name: each for each in callee.parameters}
    if passed and callee.intrinsic:
        # A list stands last, and fills the remaining places.
        count = len(callee.intrinsic.parameters)
        order = [each.name for each in passed if each.mark != "*"]
        order += [f"{each.name}{at}" for each in passed if each.mark == "*" for at in range(count)]
        parameters = {name: Parameter(name, "", at) for at, name in enumerate(order[:count])}
    pairs = tuple(
        # The probe's lone `coordinates` is a longer list's `coordinates0`.
        (each, parameters.get(name) or parameters.get(name.removesuffix("0"), Parameter(name)))
        for each, name in named
    )
    return BoundCall(callee, pairs, len({each.summary for each in best}) == 1)


@lru_cache(maxsize=512)
def _slots(operation: str) -> list[list[_Slot]]:
    found = rows("SELECT generic, custom, passed FROM mlir_operation WHERE name = ?", operation)
    return [
        [_Slot(word, bool(sign), name, mark) for word, sign, name, mark in _SLOT.findall(cell)]
        for cell in (found[0] if found else ("", "", ""))
    ]


def _by_syntax(
    arguments: Sequence[Argument], slots: Sequence[_Slot]
) -> Iterator[tuple[Argument, str]]:
    """An argument takes the next slot of its kind that has its keyword, or none as it has."""
    start, count, keyword = 0, 0, ""
    for each in arguments:
        if any(slot.keyword == each.text and not slot.mark for slot in slots[start:]):
            keyword = each.text  # one with no `=` after it
            continue
        kind, keyword = (each.name or keyword, each.text[0] == "%"), ""
        # A flag is a keyword with nothing after it.
        fitting = (
            at
            for at in range(start, len(slots))
            if slots[at][:2] == kind or slots[at][:2] == (each.text, False)
        )
        if (at := next(fitting, None)) is None:
            # A number with no slot is another release's syntax, so the later places tell nothing.
            start = start if each.value is None else len(slots)
            yield each, ""
        elif slots[at].mark == "*":
            start, count = at, count + 1 if at == start else 1
            yield each, f"{slots[at].name}{count - 1}"
        else:
            start, count = at + 1, 0
            yield each, slots[at].name


def _by_segments(call: Call, slots: Sequence[_Slot]) -> Iterator[tuple[Argument, str]]:
    given = next((each.text for each in call.attributes if each.name in _SEGMENTS), "")
    sizes = [int(size) for size in re.findall(r"\b\d{1,3}\b", given)]
    if len(sizes) != len(slots):
        spare = len(call.arguments) - sum(not each.mark for each in slots)
        is_clear = sum(bool(each.mark) for each in slots) < 2 or not spare
        sizes = [spare if each.mark else 1 for each in slots] if is_clear else []
    names = [
        f"{slot.name}{place}" if slot.mark == "*" else slot.name
        for slot, size in zip(slots, sizes, strict=False)
        for place in range(size)
    ]
    return zip(call.arguments, names + [""] * len(call.arguments), strict=False)


def _likeness(call: Call, named: Sequence[tuple[Argument, str]], callee: Callee) -> int:
    """How like the call is the spelling with which MLIR was seen to give this intrinsic."""
    written = {
        name: re.findall(r"\w+", each.text)[-1] for each, name in named if each.text[0] != "%"
    }
    probed = dict(_PROBED_ATTRIBUTE.findall("{" + callee.prototype.partition(") {")[2]))
    score = 0
    for name, word in probed.items():
        if name in written:
            score += 8 if word in ("", written[name]) else 0
        elif word in ("", "true"):
            score -= 8
    operands = {name.removesuffix("0") for each, name in named if each.text[0] == "%"}
    own = [each for each in callee.parameters if each.declaration[0] == "%"]
    score -= 8 * len(operands ^ {each.name.removesuffix("0") for each in own})
    taken, _, result = call.result_type.rpartition("->")
    has_result = _types(result) == _types(callee.prototype.partition(" -> ")[2])
    own_types = _types(" ".join(each.declaration.partition(": ")[2] for each in own))
    return score + 2 * has_result + len(_types(taken or result) & own_types)


def _types(text: str) -> set[str]:
    return set(re.findall(r"[\w.]+(?:<[^<>]*>)?", text))
