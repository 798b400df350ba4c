"""How much of the code goes to the other vendor, and what to write there.

The counterparts are imported when first needed, which code that stays with its vendor never does.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ptxq.lookup.port.record import Counterpart
from ptxq.lookup.targets.processors import Processor
from ptxq.model.fixes import Action, Fixes, advise
from ptxq.model.kinds import Kind
from ptxq.model.statuses import Fidelity
from ptxq.model.vendors import Arch, Vendor
from ptxq.scan import use_support
from ptxq.scan.masks import bits, vendor_mask
from ptxq.scan.sites import Site


class Porting(NamedTuple):
    """The counts are by the counterpart's fidelity, which is None where none is on record."""

    destination: str  # a vendor or a processor
    uses: Counter[Fidelity | None]
    names: Counter[Fidelity | None]


def counterpart_fix(site: Site, target: Processor) -> Fixes:
    if not (found := _counterpart(site, target.name)):
        return ()
    if site.is_in_cpp and found.code and found.vendor == Vendor.AMD:
        return advise(Action.REWRITE)
    return advise(Action.USE_COUNTERPART, _query(site), targets=[target.name])


def grade_of(site: Site, target: Processor | None) -> Fidelity | None:
    """How closely a use can be ported. Related and differing operations both need care."""
    from ptxq.lookup.port.recipes import unlike_hip

    if (found := _counterpart(site, target.name if target else None)) is None:
        return None
    # Left as it is, such a call gets HIP's function and not the exact code.
    is_hips_own = found.vendor == Vendor.AMD and unlike_hip(site.spelling)
    if is_hips_own or found.fidelity == Fidelity.RELATED:
        return Fidelity.DIFFERS
    return Fidelity(found.fidelity)


def portings(counts: Mapping[Site, int], targets: Iterable[Processor]) -> list[Porting]:
    """A sum for each target that some use is foreign to; with no targets, for each vendor."""
    destinations: list[tuple[str, int, Processor | None]] = [
        (each.name, bits()[each.name], each) for each in targets
    ] or [(vendor.label, vendor_mask(vendor.arch), None) for vendor in Vendor]
    found = []
    for destination, mask, target in destinations:
        uses: Counter[Fidelity | None] = Counter()
        names = set()
        moved = {site: n for site, n in counts.items() if _is_foreign(site, mask)}
        if moved and (target or mask & vendor_mask(Arch.AMDGCN)):
            # What both vendors spell alike may still differ, as `__shfl_sync` does.
            moved |= {site: n for site, n in counts.items() if _is_shared(site, mask)}
        for site, times in moved.items():
            grade = grade_of(site, target)
            uses[grade] += times
            names.add((grade, use_support.name_of(site)))
        if uses:
            found.append(Porting(destination, uses, Counter(grade for grade, _ in names)))
    return found


def _is_foreign(site: Site, mask: int) -> bool:
    is_gpu_name = use_support.support_of_use(site).foreign != vendor_mask(None)
    is_refused = use_support.support_of_use(site).foreign & site.live.possible & mask
    return bool(is_refused) and is_gpu_name and site.kind != Kind.DIRECTIVE


def _is_shared(site: Site, mask: int) -> bool:
    other = Kind.CUDA if mask & vendor_mask(Arch.AMDGCN) else Kind.HIP
    return site.kind == other and bool(site.live.possible & mask)


def _counterpart(site: Site, target: str | None) -> Counterpart | None:
    from ptxq.lookup.port.counterparts import closest_counterpart

    is_name = site.kind != Kind.DIRECTIVE and not site.ruling
    return closest_counterpart(_query(site), target) if is_name else None


def _query(site: Site) -> str:
    from ptxq.lookup.port.opcodes import query_for

    return query_for(site.spelling, site.operands) if site.kind == Kind.PTX else site.spelling
