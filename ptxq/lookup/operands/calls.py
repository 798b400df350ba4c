"""What the compilers make of the arguments of a call."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ptxq.index import rows
from ptxq.lookup.immediates.readings import decoded
from ptxq.lookup.operands.call_binding import BoundCall, bound, takes_count
from ptxq.lookup.operands.call_roles import role_of
from ptxq.lookup.operands.callees import Callee, Intrinsic
from ptxq.lookup.operands.constants import (
    c_integer_bits,
    every_gpu,
    measured_of,
    objections_to,
    objections_to_scope,
    wrapped,
)
from ptxq.lookup.targets.processors import processors
from ptxq.model.kinds import DEVICE_KINDS, LIBRARY_KINDS, Kind
from ptxq.model.operands import Objection, OperandVerdict
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import Arch
from ptxq.syntax.c.integer_types import is_wide
from ptxq.syntax.call_nodes import Argument, Call
from ptxq.syntax.ir.arguments import leading_type
from ptxq.syntax.ir.overloads import instantiate, parse_suffix, split_signature

ARGUMENTS = "arguments"
TYPES = "argument types"
CONSTANTS = "constants"
UNIFORMITY = "uniformity"

# LLVM may fail on one of these where a value differs between lanes, as it does on s.setreg.
_SCALAR_INTRINSICS = "llvm.amdgcn.s."
_STRING = re.compile(r'"[\w-]*"')

_Finding = Objection | str  # or what was not checked


def verdict_of(call: Call) -> OperandVerdict:
    found = bound(call)
    if not found:
        return OperandVerdict(unchecked=(ARGUMENTS,) if call.arguments else ())
    return _verdict(finding for each in found for finding in _findings(call, each))


@lru_cache(maxsize=8192)
def verdict_of_constants(
    intrinsic: Intrinsic, values: tuple[tuple[int, int], ...]
) -> OperandVerdict:
    """For constants by their places, where all else about the call is known to be right."""
    return _verdict(_of_constants(intrinsic, dict(values)))


def _verdict(findings: Iterator[_Finding]) -> OperandVerdict:
    distinct = list(dict.fromkeys(findings))
    return OperandVerdict(
        tuple(each for each in distinct if isinstance(each, Objection)),
        tuple(each for each in distinct if isinstance(each, str)),
    )


def _findings(call: Call, own: BoundCall) -> Iterator[_Finding]:
    callee, intrinsic = own.callee, own.callee.intrinsic
    is_name_alone = not (call.arguments or call.attributes or call.result_type)
    is_function = callee.kind in (*DEVICE_KINDS, *LIBRARY_KINDS)
    if is_function or is_name_alone or (intrinsic and intrinsic.is_removed):
        yield from _of_mask(own)
        yield from [ARGUMENTS] if callee.parameters or call.arguments else []
        return
    has_strays = call.form != "call" and not all(each.name for _, each in own.pairs)
    if has_strays or not call.is_whole:
        yield ARGUMENTS
    elif call.form == "call" and not takes_count(callee, len(call.arguments)):
        # In C, only the declarations tell whether a comma after a `<` ends an argument.
        is_in_doubt = call.language == "c" and any("<" in each.text for each in call.arguments)
        yield ARGUMENTS if is_in_doubt else _miscounted(call, callee)
        return
    if call.language == "ir" and intrinsic:
        yield from _of_types(call, intrinsic)
    elif call.arguments:
        yield TYPES
    yield from _of_builtin(own) if call.language == "c" else ()
    if intrinsic and own.is_certain:
        yield from _of_passed(call, own, intrinsic)
    elif intrinsic or call.language == "mlir":
        yield CONSTANTS


def _of_mask(own: BoundCall) -> Iterator[Objection]:
    for argument, parameter in own.pairs:
        is_asserted = own.callee.kind == Kind.HIP and parameter.declaration == "MaskT mask"
        if is_asserted and is_wide(argument.text, lambda name: None) is False:
            targets = frozenset(each.name for each in processors(own.callee.arch))
            reason = f"HIP takes only a mask of 64 bits, and {argument.text} has 32"
            yield Objection(targets, Compiles.NO, reason)


def _miscounted(call: Call, callee: Callee) -> Objection:
    count = sum(each.declaration != "..." for each in callee.parameters)
    words = f"it takes {count} argument{'s' * (count != 1)}, not {len(call.arguments)}"
    if rows("SELECT 1 FROM uncounted_builtin WHERE name = ?", callee.name):
        return Objection(every_gpu(), Compiles.UNKNOWN, f"{words}, which Clang may overlook")
    earlier = rows("SELECT last, signature FROM earlier_definition WHERE name = ?", callee.name)
    for last, signature in earlier:
        if last and len(split_signature(signature)[1]) == len(call.arguments):
            return Objection(every_gpu(), Compiles.UNKNOWN, f"{words} as in LLVM {last}")
    if callee.kind == Kind.LLVM and callee.arch == Arch.GENERIC:
        # Such as `llvm.cttz` with one argument, which is older than the releases in the tables.
        return Objection(every_gpu(), Compiles.UNKNOWN, f"{words}, which the parser may upgrade")
    return _unless_upgraded(callee.name, words)


def _unless_upgraded(name: str, words: str) -> Objection:
    if rows("SELECT 1 FROM earlier_definition WHERE name = ? AND upgrade = 'upgraded'", name):
        doubt = f"{words}; the parser upgrades calls of an older release, which were not probed"
        return Objection(every_gpu(), Compiles.UNKNOWN, doubt)
    return Objection(every_gpu(), Compiles.NO, words)


def _of_types(call: Call, intrinsic: Intrinsic) -> Iterator[_Finding]:
    types = parse_suffix(intrinsic.suffix) or []
    concrete = (
        instantiate(intrinsic.signature, types) if len(types) == intrinsic.overloads else None
    )
    returns, parameters = split_signature(intrinsic.signature)
    wanted = split_signature(concrete or intrinsic.signature)
    labels = ["its result", *(_label(intrinsic, place) for place in range(len(parameters)))]
    written = [call.result_type, *(each.type for each in call.arguments)]
    for label, declared, right, own in zip(
        labels, [returns, *parameters], [wanted[0], *wanted[1]], written, strict=False
    ):
        is_overloaded = bool(re.search(r"\bT\d", declared))
        if not own or "*" in own or declared == "..." or (is_overloaded and not concrete):
            yield TYPES
        elif own.replace(" ", "") != (right := leading_type(right)).replace(" ", ""):
            words = f"{label} must be {right}, not {own}"
            if is_overloaded:
                # The parser gives it the suffix that fits, if there is one.
                yield Objection(every_gpu(), Compiles.UNKNOWN, f"by the suffix, {words}")
            else:
                yield _unless_upgraded(intrinsic.name, words)


def _of_builtin(own: BoundCall) -> Iterator[_Finding]:
    """What Clang checks by itself."""
    measured = measured_of(own.callee.name)
    for place, (argument, parameter) in enumerate(own.pairs):
        intrinsic, at = own.callee.intrinsic, parameter.place
        if "_Constant" not in parameter.declaration:
            continue
        if intrinsic and at is not None:
            label = _label(intrinsic, at)
        else:
            role = role_of(parameter.name, own.callee.name)
            label = role.role if role else f"argument {place + 1}"
        if argument.is_variable:
            yield _not_constant(label, argument)
        elif "char const *" in parameter.declaration and _STRING.fullmatch(argument.text):
            yield from objections_to_scope(own.callee.name, place, argument.text)
        elif argument.value is None or place not in measured:
            yield CONSTANTS
        else:
            value = _converted(argument.value, parameter.declaration)
            for each in objections_to(value, measured[place], "", {}):
                yield each._replace(reason=f"{label} {value} {each.reason}")


def _of_passed(call: Call, own: BoundCall, intrinsic: Intrinsic) -> Iterator[_Finding]:
    values = {}
    for argument, parameter in own.pairs:
        if (place := parameter.place) is None or parameter.is_indirect:
            continue
        is_immediate = "immarg" in intrinsic.parameters[place]
        if argument.value is not None:
            c_type = parameter.declaration if call.language == "c" else ""
            values[place] = _converted(argument.value, c_type)
        elif is_immediate and argument.is_variable:
            yield _not_constant(_label(intrinsic, place), argument)
        elif is_immediate:
            yield CONSTANTS
        elif intrinsic.name.startswith(_SCALAR_INTRINSICS):
            yield UNIFORMITY
    yield from _of_constants(intrinsic, values, is_builtin=call.language == "c")


def _of_constants(
    intrinsic: Intrinsic, written: Mapping[int, int], is_builtin: bool = False
) -> Iterator[_Finding]:
    measured = measured_of(intrinsic.name)
    type_ = intrinsic.suffix.lstrip(".").partition(".")[0]
    values = {
        place: wrapped(value, int(width[1]))
        for place, value in written.items()
        if (width := re.match(r"i(\d+)\b", intrinsic.parameters[place]))
    }
    for place, value in values.items():
        if own := measured.get(place):
            # Clang narrows a builtin's vectors to fit its constants, so a doubt need not hold.
            is_fitted = is_builtin and any(each.type for each in own)
            for each in objections_to(value, own, type_, values):
                if is_fitted and each.status == Compiles.UNKNOWN:
                    yield CONSTANTS
                else:
                    label = (
                        f"{_label(intrinsic, place)} {value}{_spelling(intrinsic, place, value)}"
                    )
                    yield each._replace(reason=f"{label} {each.reason}")
        elif "immarg" in intrinsic.parameters[place] or intrinsic.arch == Arch.NVVM:
            yield CONSTANTS  # ptxas has limits of its own for some that may be variables


def _converted(value: int, declaration: str) -> int:
    bits = c_integer_bits(declaration)
    return int(value != 0) if bits == 1 else wrapped(value, bits or 64)


def _not_constant(label: str, argument: Argument) -> Objection:
    written = argument.text.split()[-1] if argument.type else argument.text
    return Objection(every_gpu(), Compiles.NO, f"{label} must be a constant, and {written} is none")


def _label(intrinsic: Intrinsic, place: int) -> str:
    return intrinsic.names[place] if place < len(intrinsic.names) else f"argument {place + 1}"


def _spelling(intrinsic: Intrinsic, place: int, value: int) -> str:
    """The assembler's, where all processors that have one agree."""
    role = role_of(_label(intrinsic, place), intrinsic.name, intrinsic.family)
    kind, _, field = (role.reading if role else "").partition(" ")
    texts = {each.text for each in decoded(field, value, None)} - {""} if kind == "imm" else set()
    return f" ({texts.pop()})" if len(texts) == 1 else ""
