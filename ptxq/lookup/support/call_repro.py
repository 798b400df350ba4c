"""The probe of a name, with the constants of a pasted call in it."""

from collections.abc import Mapping

from ptxq.index import rows
from ptxq.lookup.operands.call_binding import bound_for
from ptxq.lookup.operands.calls import verdict_of
from ptxq.lookup.support.probe_results import ProbeResult, probe_results
from ptxq.lookup.targets.processors import Processor
from ptxq.model.kinds import Kind
from ptxq.syntax.call_nodes import Argument, Call
from ptxq.syntax.calls import c_call_at, call_in
from ptxq.syntax.ir.arguments import ir_call_at


def probe_with_constants(text: str, variant: str, target: Processor) -> ProbeResult | None:
    """The intrinsic's where that is refused, or else the builtin's. None if neither would be."""
    call = call_in(text)
    if not (own := call and bound_for(call, target.arch)):
        return None
    intrinsic = own.callee.intrinsic
    by_place = {at.place: _number(each) for each, at in own.pairs if at.place is not None}
    as_written = {
        place: each.text if each.text.startswith('"') else _number(each)
        for place, (each, _) in enumerate(own.pairs)
    }
    passing = probe_results(Kind.LLVM, intrinsic.name) if intrinsic else ()
    probes = [(each, by_place) for each in passing if variant in ("", each.variant)]
    probes += [(each, as_written) for each in probe_results(Kind.CLANG, own.callee.name)]
    for row, values in probes:
        if row.can_compile and target.name in row.targets:
            changed = _with_values(row, values)
            objections = verdict_of(probed).objections if (probed := _call_of(changed)) else ()
            if any(target.name in each.targets for each in objections):
                return changed._replace(harness=_through_assembler(row.harness))
    return None


def _number(argument: Argument) -> str:
    return "" if argument.value is None else str(argument.value)


def _with_values(row: ProbeResult, values: Mapping[int, str]) -> ProbeResult:
    probe, call = row.probe, _call_of(row)
    for place, argument in reversed(list(enumerate(call.arguments if call else ()))):
        if value := values.get(place):
            start, end = argument.span
            probe = f"{probe[:start]}{argument.type} {value}{probe[end:]}"
    return row._replace(probe=probe)


def _through_assembler(harness: str) -> str:
    """An object file would keep a constant's low bits without a word."""
    stricter = f"{harness}-mc"
    return stricter if rows("SELECT 1 FROM support_harness WHERE name = ?", stricter) else harness


def _call_of(row: ProbeResult) -> Call | None:
    start = row.probe.find(row.name)
    parenthesis = row.probe.find("(", start)
    if start < 0 or parenthesis < 0:
        return None
    call_at = ir_call_at if row.name.startswith("llvm.") else c_call_at
    return call_at(row.probe, row.probe[start:parenthesis], parenthesis)
