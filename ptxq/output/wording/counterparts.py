"""The advice to use a counterpart. The fix names what to port; `port` knows the rest."""

import shlex

from ptxq.lookup.port.record import Counterpart
from ptxq.model.fixes import Fix
from ptxq.model.statuses import Fidelity
from ptxq.model.vendors import Vendor


def briefly(fix: Fix) -> str:
    found = _counterpart(fix)
    difference = found.differences[0].rstrip(".") if found.differences else ""
    if found.fidelity == Fidelity.NONE:
        return f"it has no counterpart: {difference}"
    command = f"`{_command(fix, '-t')}`"
    # It is the code that is exact: the bare builtin may take other operands.
    if found.fidelity == Fidelity.EXACT:
        if found.code:
            return f"use the code from {command} ({found.counterpart})"
        return f"use {found.counterpart}; see {command}"
    lead = "use, with care," if found.fidelity == Fidelity.DIFFERS else "the nearest is"
    caveat = f" ({difference})" if difference else ""
    return f"{lead} {found.counterpart}{caveat}; see {command}"


def at_length(fix: Fix) -> str:
    found = _counterpart(fix)
    difference = [each.rstrip(".") for each in found.differences[:1]]
    if found.fidelity == Fidelity.NONE:
        return ". ".join([f"{Vendor(found.vendor).label} has no counterpart", *difference])
    gives = "the code" if found.code else "more"
    more = f"`{_command(fix, '--target')}` gives {gives} (fidelity: {found.fidelity})"
    return ". ".join([f"its counterpart is {found.counterpart}", *difference, more])


def _counterpart(fix: Fix) -> Counterpart:
    from ptxq.lookup.port.counterparts import closest_counterpart  # slow, and seldom needed

    found = closest_counterpart(fix.names[0], *fix.targets)
    assert found, "this fix is only given where there is a counterpart"
    return found


def _command(fix: Fix, option: str) -> str:
    name = shlex.quote(fix.names[0])
    return " ".join(["ptxq port", name, *(f"{option} {each}" for each in fix.targets)])
