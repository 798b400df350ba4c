"""What a call of an intrinsic, a builtin or a device function does, and what each argument is."""

from collections.abc import Iterator

from ptxq.lookup.immediates.shuffles import shuffle_pattern
from ptxq.lookup.meanings.call_values import words_for
from ptxq.lookup.operands.call_binding import BoundCall, bound_for, takes_count
from ptxq.lookup.operands.call_roles import Role, gist_of, role_of
from ptxq.lookup.operands.callees import Callee, Parameter
from ptxq.lookup.targets.processors import processor
from ptxq.model.kinds import Kind
from ptxq.model.operands import Drawing, LanePattern, LineMeaning, OperandMeaning
from ptxq.model.vendors import Arch
from ptxq.syntax.call_nodes import Argument, Call

_SHUFFLE_MODES = {"up": "up", "down": "down", "bfly": "bfly", "xor": "bfly"}
_ROW, _WARP = 16, 32
_MATRICES = ("A", "B", "C", "D")


def meaning_of(call: Call, target: str | None = None) -> LineMeaning | None:
    """None for a name that is no GPU's. The target chooses between CUDA's function and HIP's."""
    arch = processor(target).arch if target else ""
    if not (own := bound_for(call, arch)):
        return None
    callee, intrinsic = own.callee, own.callee.intrinsic
    if not (callee.summary or any(parameter.name for parameter in callee.parameters)):
        return None
    summary = callee.summary
    gist = gist_of(intrinsic.name, intrinsic.family) if intrinsic else gist_of(callee.name)
    if not own.is_certain and callee.kind in (Kind.MLIR, Kind.CLANG):
        summary = "Its constants, attributes and types choose among several intrinsics."
        gist = gist_of(callee.name) or gist
    operands = _operands(call, own, target if callee.arch in (arch, Arch.GENERIC) else None)
    return LineMeaning(summary, gist, tuple(operands))


def role_for(callee: Callee, parameter: Parameter) -> Role | None:
    """A device function's parameters have names that tell; a builtin's go by the intrinsic's."""
    intrinsic, inherited = callee.intrinsic, None
    if intrinsic and parameter.place is not None and parameter.place < len(intrinsic.names):
        inherited = role_of(intrinsic.names[parameter.place], intrinsic.name, intrinsic.family)
    if inherited and parameter.is_indirect and inherited.role in _MATRICES:
        return Role(inherited.role, f"points to this lane's registers of {inherited.role}")
    if inherited or callee.kind == Kind.LLVM:
        return inherited
    return role_of(parameter.name, callee.name)


def _operands(call: Call, own: BoundCall, target: str | None) -> Iterator[OperandMeaning]:
    if call.result:
        yield OperandMeaning(call.result, "result", "receives what the call returns")
    # With another number of arguments, as an older release had, the places tell nothing.
    is_aligned = (
        call.form != "call" or not call.is_whole or takes_count(own.callee, len(call.arguments))
    )
    roles = [role_for(own.callee, each) if is_aligned else None for _, each in own.pairs]
    values = {_name_of(own.callee, parameter): argument.value for argument, parameter in own.pairs}
    for (argument, parameter), role in zip(own.pairs, roles, strict=True):
        if not role:
            yield _without_role(call, argument, parameter.name if is_aligned else "")
        elif argument.value is None:
            yield OperandMeaning(argument.text, role.role, role.meaning)
        else:
            words = words_for(_with_kind(role.reading, values), argument.value, target)
            meaning = "; ".join(
                filter(None, ["" if words.stands_alone else role.meaning, words.clause])
            )
            drawing = _pattern(own.callee, _name_of(own.callee, parameter), values)
            yield OperandMeaning(
                argument.text, role.role, meaning, words.brief, drawing or words.drawing
            )


def _without_role(call: Call, argument: Argument, name: str) -> OperandMeaning:
    if call.form != "call" and name and argument.text[0] != "%":
        return OperandMeaning(argument.text, name, "an attribute that chooses the variant")
    return OperandMeaning(argument.text, name, "")


def _name_of(callee: Callee, parameter: Parameter) -> str:
    names = callee.intrinsic.names if callee.intrinsic else ()
    is_named = parameter.place is not None and parameter.place < len(names)
    return names[parameter.place or 0] if is_named else parameter.name


def _with_kind(reading: str, values: dict[str, int | None]) -> str:
    """How tcgen05's instruction descriptor reads depends on another argument."""
    if "{kind}" not in reading:
        return reading
    role, value = role_of("kind", "", "tensor-memory-mma"), values.get("kind")
    kind = words_for(role.reading, value, None).brief if role and value is not None else ""
    return reading.replace("{kind}", kind) if kind else ""


def _pattern(callee: Callee, name: str, values: dict[str, int | None]) -> Drawing | None:
    """The lanes that several arguments choose together. It is drawn beside the first."""
    low, high = values.get("selectors_lo"), values.get("selectors_hi")
    if name == "selectors_lo" and low is not None and high is not None:
        selectors = high << 32 | low & 0xFFFFFFFF
        other_row = _ROW if callee.intrinsic and "permlanex" in callee.intrinsic.name else 0
        sources = (
            (lane & _ROW ^ other_row) | selectors >> lane % _ROW * 4 & 15 for lane in range(_WARP)
        )
        return LanePattern(tuple(sources), _ROW)
    is_shuffle = callee.arch == "nvvm" and "shfl" in callee.name and "mode" not in values
    if not is_shuffle or name not in ("lane_mask", "laneMask", "delta", "lane", "srcLane"):
        return None
    full_name = callee.intrinsic.name if callee.intrinsic else callee.name
    mode = next((own for word, own in _SHUFFLE_MODES.items() if word in full_name), "idx")
    packed = values.get("segment_and_clamp")
    width = values.get("width", _WARP)
    if "segment_and_clamp" not in values and width in (1, 2, 4, 8, 16, 32):
        packed = (_WARP - (width or 0)) << 8 | (0 if mode == "up" else _WARP - 1)
    return None if packed is None else shuffle_pattern(mode, values[name] or 0, packed)
