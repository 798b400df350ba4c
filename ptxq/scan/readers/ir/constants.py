"""The verdicts on the constant arguments of calls in IR.

Only the calls of intrinsics with such arguments cost anything. Calls that differ only in the
names of their values are judged once.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from ptxq.lookup.operands.callees import Intrinsic, intrinsic_named
from ptxq.lookup.operands.calls import verdict_of, verdict_of_constants
from ptxq.lookup.operands.constants import every_gpu, measured_of
from ptxq.model.kinds import Kind
from ptxq.model.operands import OperandVerdict
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import GPU_INTRINSIC_PREFIXES
from ptxq.scan.sites import Site
from ptxq.syntax.ir.arguments import ir_call_at
from ptxq.syntax.ir.calls import shapes_of

_PREFIXES = tuple(each.encode() for each in GPU_INTRINSIC_PREFIXES)
_ANY_ARGUMENT = rb"(?>[^,()<{\n]++|\([^()\n]*+\)|<[^<>\n]*+>|\{[^{}\n]*+\})++"
_ARGUMENTS = re.compile(rb"%s(?>, ?+%s)*+\)" % (_ANY_ARGUMENT, _ANY_ARGUMENT))
_CONSTANT_OR_NOT = re.compile(
    rb"(?:i\d++ (?:[a-z]++ )*?(-?\d{1,30}+|true|false)(?=[,)])|%s)(?:, ?+|\))" % _ANY_ARGUMENT
)
_TRUTHS = {b"true": 1, b"false": 0}
# A ballot of `true` reads EXEC's low half, which wave64 has too, so its type does not count.
_PLAIN_BALLOT = b"llvm.amdgcn.ballot.i32(i1 true)"
_NOTHING = OperandVerdict()
_UNLESS_DROPPED = "unless a branch on `__oclc_ISA_version` keeps this function from being called"


class _Constants(NamedTuple):
    """The places of an intrinsic's arguments."""

    intrinsic: Intrinsic
    required: frozenset[int]
    judged: tuple[int, ...]  # these, and those that are judged where they happen to be constant


Judgement = tuple[bytes, OperandVerdict]  # a callee, and the verdict on its arguments


def judged(call: bytes) -> Judgement:
    """From the text of a call, or from its shape."""
    if not _constants_of(callee := _callee_of(call)):
        return callee, _NOTHING
    return _judged_by_shape(*shapes_of([call])) or _judged_in_full(call)


def shape_suffices(shape: bytes) -> bool:
    """Whether all calls of this shape have its judgement. Else a verdict may name a value."""
    return _judged_by_shape(shape) is not None


def call_site(callee: bytes, verdict: OperandVerdict = _NOTHING, is_guarded: bool = False) -> Site:
    return Site(callee.decode(), Kind.LLVM, verdict=_doubted(verdict) if is_guarded else verdict)


@lru_cache(maxsize=1024)
def _doubted(verdict: OperandVerdict) -> OperandVerdict:
    """AMD's libraries choose a helper for each generation, and the others are dropped unread."""
    objections = (
        each._replace(status=Compiles.UNKNOWN, reason=f"{each.reason}, {_UNLESS_DROPPED}")
        if each.targets != every_gpu()
        else each
        for each in verdict.objections
    )
    return verdict._replace(objections=tuple(objections))


@lru_cache(maxsize=8192)
def _judged_by_shape(call: bytes) -> Judgement | None:
    """None where a constant is missing, or it is no whole call of this intrinsic."""
    callee = _callee_of(call)
    if not (places := _constants_of(callee)):
        return callee, _NOTHING
    whole = _ARGUMENTS.match(call, call.find(b"(") + 1)
    constants = _CONSTANT_OR_NOT.findall(call, *whole.span()) if whole else []
    if len(constants) != len(places.intrinsic.parameters):
        return None
    if not all(constants[place] for place in places.required):
        return None
    values = tuple(
        (place, _TRUTHS[each] if each in _TRUTHS else int(each))
        for place in places.judged
        if (each := constants[place])
    )
    return callee, verdict_of_constants(places.intrinsic, values)


@lru_cache(maxsize=4096)
def _judged_in_full(call: bytes) -> Judgement:
    callee, arguments = _callee_of(call), b"".join(call.partition(b"(")[1:])
    return callee, verdict_of(ir_call_at(arguments.decode(errors="replace"), callee.decode(), 0))


def _callee_of(call: bytes) -> bytes:
    callee = call.partition(b"(")[0].rstrip(b'" ')
    return callee.removesuffix(b".i32") if call.startswith(_PLAIN_BALLOT) else callee


@lru_cache(maxsize=8192)
def _constants_of(callee: bytes) -> _Constants | None:
    found = intrinsic_named(callee.decode()) if callee.startswith(_PREFIXES) else None
    if not found or not (intrinsic := found.intrinsic) or intrinsic.is_removed:
        return None
    measured, parameters = measured_of(intrinsic.name), intrinsic.parameters
    required = frozenset(at for at, each in enumerate(parameters) if "immarg" in each)
    places = tuple(at for at in range(len(parameters)) if at in required or at in measured)
    return _Constants(intrinsic, required, places) if places else None
