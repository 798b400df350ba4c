"""What becomes of a use on each processor, given its guards and its file's own target."""

from functools import lru_cache
from typing import NamedTuple

from ptxq.errors import NotFoundError
from ptxq.lookup.hardware.sregs import register_names
from ptxq.lookup.isa.ptx_support import support_of
from ptxq.lookup.names.history import InRelease, definition_in, in_release
from ptxq.lookup.names.matches import exactly
from ptxq.lookup.targets.processors import processors
from ptxq.model.kinds import ASSEMBLY_KINDS, Kind
from ptxq.model.statuses import Presence
from ptxq.model.vendors import VENDORS, Arch, Vendor
from ptxq.scan import directives, features
from ptxq.scan.masks import EVERYWHERE, bits, mask_of, vendor_mask
from ptxq.scan.name_support import NameSupport, Query, depends_on_wave, name_support, subjects
from ptxq.scan.shared_memory import too_small_for
from ptxq.scan.sites import DeclaredTarget, Hazard, Site
from ptxq.scan.vocabulary import call_dependent, marker_intrinsics, register_name

_MOST_NAME_PARTS = 24
_HOME_OF_KIND: dict[str, Arch] = {
    Kind.SREG: Arch.NVVM,
    Kind.FIELD: Arch.AMDGCN,
    **{vendor.assembly: vendor.arch for vendor in Vendor},
}
_HOME_OF_PREFIX = {
    ".amdgcn": Arch.AMDGCN,
    ".": Arch.NVVM,  # any other directive
    **{vendor.intrinsic_prefix: vendor.arch for vendor in Vendor},
    **{vendor.builtin_prefix: vendor.arch for vendor in Vendor},
}


class UseSupport(NamedTuple):
    """Masks of processors. On those in none of them, the use is not compiled."""

    works: int = 0
    fails: int = 0
    doubted: int = 0  # it would fail, but for a condition that cannot be decided
    unknown: int = 0
    foreign: int = 0  # the name is the other vendor's, whatever the guards
    fails_at_home: bool = False  # on the target that its own file or function names


@lru_cache(maxsize=16384)
def support_of_use(site: Site) -> UseSupport:
    if site.hazard in (Hazard.NO_EFFECT, Hazard.NO_RESULT) or is_host_code(site):
        return UseSupport()
    if site.shared:
        return UseSupport(doubted=too_small_for(site.shared) & site.live.possible)
    every = vendor_mask(None)
    yes, no, foreign = support_of_name(site)
    own = directives.own_processor(site.declared_target)
    overridden, fails_at_home = 0, False
    if own and not directives.is_header(site):
        at_home, bit = support_of_name(site, is_at_home=True), bits()[own.name]
        if site.declared_target.is_binding:
            # The assembler holds the code against the file's target, not against its option.
            decided = directives.takers(own)
        else:
            decided, overridden = bit, vendor_mask(own.arch) & ~bit
        yes = yes & ~decided | decided * bool(at_home.yes & bit)
        no = no & ~decided | decided * bool(at_home.no & bit)
        fails_at_home = bool(at_home.no & bit & site.live.sure)
    elif directives.is_header(site):
        fails_at_home = bool(directives.version_fault(site.declared_target))
    elif site.declared_target.target:  # one that the tables lack
        overridden = every & ~foreign
    if site.declared_target.features:
        enabled = features.lacking_enabled(site.declared_target, yes) & ~foreign
        overridden |= enabled
        fails_at_home &= not (own and enabled & bits()[own.name])
    if site.declared_target.disabled:
        lost = yes & features.losing_needed(site.declared_target, name_of(site))
        unsure = yes & ~lost & features.perhaps_losing(site.declared_target, no)
        yes, no = yes & ~lost & ~unsure, no | lost
        fails_at_home |= bool(own and lost & bits()[own.name] & site.live.sure)
    if name_of(site) in call_dependent():
        overridden = every
        fails_at_home = False
    narrow = yes & _wave32_by_default()
    if narrow and not wave_of(site.declared_target) and depends_on_wave(query_of(site)):
        # A flag of the build may choose the wave size that it needs.
        needs_wave64 = narrow & name_support(query_of(site), 32, None).no
        yes, no, overridden = yes & ~needs_wave64, no | needs_wave64, overridden | needs_wave64
    if site.hazard:
        refused = yes & vendor_mask(Arch.AMDGCN)
        yes, no = yes & ~refused, no | refused
        overridden |= refused if site.hazard == Hazard.UNKNOWN_MASK else 0
    sure, possible = site.live.sure & ~overridden, site.live.possible & every
    unknown = possible & ~yes & ~no
    return UseSupport(
        yes & possible, no & sure, no & possible & ~sure, unknown, foreign, fails_at_home
    )


@lru_cache(maxsize=16384)
def support_of_name(site: Site, is_at_home: bool = False) -> NameSupport:
    """Of the name alone; at home, with the PTX version and wave size that its file sets."""
    if site.shared:
        return NameSupport(vendor_mask(None) & ~too_small_for(site.shared), 0)
    if site.ruling:
        return NameSupport(site.ruling.yes, site.ruling.no, site.ruling.foreign)
    home = home_of(site)
    foreign = vendor_mask(None) & ~vendor_mask(home)
    if directives.is_header(site):
        return _directive_support(site, foreign)
    if site.fault:
        return NameSupport(0, vendor_mask(None), foreign)
    if site.kind == Kind.FIELD or (site.kind == Kind.LLVM and name_of(site) in marker_intrinsics()):
        return NameSupport(vendor_mask(home), foreign, foreign)
    ptx = directives.own_ptx(site.declared_target) if is_at_home else None
    if directives.version_fault(site.declared_target):
        ptx = None  # the directive has the blame
    own = directives.own_processor(site.declared_target) if ptx else None
    among = bits()[own.name] if own else EVERYWHERE
    query = query_of(site)
    found = name_support(query, wave_of(site.declared_target), ptx, among)
    if wave := wave_of(site.declared_target):
        # A processor without that wave size overrules the function.
        others = ~mask_of(each.name for each in processors() if wave in each.wave_sizes)
        plain = name_support(query, None, ptx, among)
        found = NameSupport(*(a & ~others | b & others for a, b in zip(found, plain, strict=True)))
    if site.kind == Kind.PTX and (site.flaw or not support_of(site.spelling, site.operands)):
        found = found._replace(yes=0)  # the answer is for all the forms that start so
    if site.kind == Kind.GCN and site.flaw:
        found = found._replace(yes=0)
    if site.kind == Kind.LLVM and is_unusual(site.spelling):
        found = found._replace(no=found.no if found.yes else found.foreign)  # an older LLVM may
    if site.kind == Kind.HIP and not site.spelling.startswith("_"):
        # HIP's own names may exist on NVIDIA too, through the C library or HIP's layer over CUDA.
        return NameSupport(found.yes, found.no & ~found.foreign)
    return NameSupport(found.yes & ~foreign, found.no | foreign, found.foreign | foreign)


@lru_cache(maxsize=16384)
def home_of(site: Site) -> str | None:
    """The architecture that the way of writing it ties a use to."""
    prefixed = (own for prefix, own in _HOME_OF_PREFIX.items() if site.spelling.startswith(prefix))
    return _HOME_OF_KIND.get(site.kind) or next(prefixed, None)


def query_of(site: Site) -> Query:
    """What to ask `support`."""
    query = _query_of_name(site)
    return query._replace(verdict=site.verdict) if site.verdict.objections else query


def _query_of_name(site: Site) -> Query:
    if site.kind == Kind.SREG:
        name = register_name(site.spelling)
        return Query(name if name in register_names() else f"{name}.x")
    if site.kind == Kind.PTX and site.operands and support_of(site.spelling, site.operands):
        return Query(site.spelling, True, site.operands)
    if site.kind == Kind.LLVM and not subjects(Query(site.spelling)):
        return Query(name_of(site))
    if site.kind == Kind.BUILTIN and not home_of(site):  # such as __builtin_trap
        return Query(intrinsic_declaring(site.spelling) or site.spelling)
    return Query(site.spelling, site.kind in (*ASSEMBLY_KINDS, Kind.DIRECTIVE), slot=site.slot)


def name_of(site: Site) -> str:
    """The canonical name: an intrinsic's has no overload suffix."""
    if site.kind == Kind.LLVM and (found := history_of(site.spelling, None)):
        return found.name
    return register_name(site.spelling) if site.kind == Kind.SREG else site.spelling


@lru_cache(maxsize=8192)
def history_of(name: str, llvm: int | None) -> InRelease | None:
    try:
        return in_release(name, llvm)
    except NotFoundError:
        return None


def is_unusual(intrinsic: str, llvm: int | None = None) -> bool:
    """Whether this LLVM, or the newest, lacks it."""
    found = history_of(intrinsic, llvm)
    return not found or found.status != Presence.PRESENT


def remangled(name: str) -> str | None:
    """The overloaded intrinsic that the parser makes of a name with a stale suffix."""
    parts = name.split(".")[:_MOST_NAME_PARTS]
    for length in range(len(parts), 1, -1):
        if found := history_of(".".join(parts[:length]), None):
            definition = definition_in(found.name, found.llvm)
            return found.name if definition and definition.overloads else None
    return None


def is_host_code(site: Site) -> bool:
    """A CPU's name in source code, or anything but a GPU's in a CPU's module."""
    if home_of(site) or site.ruling or site.shared:
        return False
    if site.kind == Kind.LLVM:
        return site.declared_target.is_host
    return any(each.arch not in VENDORS for each in subjects(Query(site.spelling)))


def wave_of(declared_target: DeclaredTarget) -> int | None:
    return next((n for n in (32, 64) if f"wavefrontsize{n}" in declared_target.features), None)


@lru_cache(maxsize=1)
def _wave32_by_default() -> int:
    return mask_of(each.name for each in processors(Arch.AMDGCN) if each.wave_sizes == (32, 64))


def _directive_support(site: Site, foreign: int) -> NameSupport:
    every = vendor_mask(None)
    if site.spelling.startswith(".version"):
        return NameSupport(0 if directives.version_flaw(site.declared_target) else every & ~foreign)
    if not (own := directives.own_processor(site.declared_target)):
        return NameSupport(0, foreign, foreign)
    yes = 0 if directives.version_fault(site.declared_target) else directives.takers(own)
    return NameSupport(yes, every & ~yes, foreign)


def intrinsic_declaring(builtin: str) -> str | None:
    """The intrinsic that LLVM itself ties to a builtin's name."""
    return next((each.name for each in exactly(builtin) if each.kind == Kind.BUILTIN), None)
