"""What is used and how often, and the targets on which all of it compiles."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from ptxq.lookup.support.verdicts import judge
from ptxq.lookup.targets.processors import Processor
from ptxq.model.kinds import Kind
from ptxq.model.statuses import Severity
from ptxq.model.versions import NO_VERSION, Version
from ptxq.scan import directives, use_support
from ptxq.scan.diagnostic_record import Diagnostic
from ptxq.scan.diagnostics import Checker
from ptxq.scan.masks import bits, members, vendor_mask
from ptxq.scan.name_support import as_ptxas_knows, question
from ptxq.scan.porting import Porting, portings
from ptxq.scan.sites import Site


class NameReport(NamedTuple):
    name: str
    kind: str
    uses: int
    worst: Diagnostic
    targets: tuple[str, ...]  # where all its uses compile
    min_ptx: Version | None
    unchecked: tuple[str, ...]  # the spellings with no answer, beside others that have one
    is_host_code: bool
    is_guarded: bool


class LeastPtx(NamedTuple):
    version: Version
    target: str
    needed_by: tuple[str, ...]  # empty where it is the target itself


class Report(NamedTuple):
    names: list[NameReport]  # the most used first
    targets: tuple[str, ...]  # where everything compiles
    is_refused_everywhere: bool
    has_gpu_code: bool
    deciders: list[str]
    least_ptx: LeastPtx | None
    undecided_targets: tuple[str, ...]
    undecided_names: list[str]
    unchecked: list[str]
    portings: list[Porting]


class _Name(NamedTuple):
    """All uses of one name, as masks of processors."""

    name: str
    sites: list[Site]
    fails: int
    unsure: int
    unchecked: list[str]  # the spellings that have no answer on any target


def report(counts: Mapping[Site, int], checker: Checker) -> Report:
    grouped = defaultdict(list)
    for site in counts:
        grouped[use_support.name_of(site), site.kind].append(site)
    names = [_folded(name, sites) for (name, _), sites in sorted(grouped.items())]
    listed = (each for each in names if any(map(checker.is_listed, each.sites)))
    rows = sorted((_row(each, counts, checker) for each in listed), key=lambda row: -row.uses)
    checked = [
        each for each in names if any(use_support.support_of_use(site).works for site in each.sites)
    ]
    allowed = vendor_mask(None) & ~reduce(or_, (each.fails for each in names), 0)
    sure = allowed & ~reduce(or_, (each.unsure for each in names)) if checked else 0
    unchecked = sorted({spelling for each in names for spelling in each.unchecked})
    undecided = allowed & ~sure if checked or unchecked else 0
    return Report(
        names=rows,
        targets=tuple(each.name for each in members(sure)),
        is_refused_everywhere=not allowed,
        has_gpu_code=bool(checked or unchecked),
        deciders=_deciders(names),
        least_ptx=_least_for_all(checked, _oldest_nvidia(members(sure) or members(allowed))),
        undecided_targets=tuple(each.name for each in members(undecided)),
        undecided_names=[each.name for each in names if each.unsure & undecided] or unchecked,
        unchecked=unchecked if checked else [],
        portings=portings(counts, checker.targets),
    )


def totals(counts: Mapping[Site, int], checker: Checker) -> Counter[Severity]:
    """The number of uses with each status."""
    found: Counter[Severity] = Counter()
    for site, times in counts.items():
        found[checker.diagnostic(site).status] += times * checker.is_listed(site)
    return found


def _folded(name: str, sites: list[Site]) -> _Name:
    supports = [use_support.support_of_use(site) for site in sites]
    fails = reduce(or_, (each.fails for each in supports))
    if sites[0].kind == Kind.LLVM and not (
        use_support.history_of(name, None) or use_support.remangled(name)
    ):
        fails |= reduce(or_, (site.live.sure for site in sites)) & vendor_mask(None)
    unsure, unchecked = 0, []
    for site, support in zip(sites, supports, strict=True):
        if support.unknown and not use_support.support_of_name(site).yes:
            unchecked.append(site.spelling)
        else:
            unsure |= support.unknown
        unsure |= support.doubted
    return _Name(name, sites, fails, unsure & ~fails, unchecked)


def _row(name: _Name, counts: Mapping[Site, int], checker: Checker) -> NameReport:
    masks = list(filter(None, (use_support.support_of_name(site).yes for site in name.sites)))
    is_host_code = all(map(use_support.is_host_code, name.sites))
    working = members(reduce(and_, masks)) if masks and not is_host_code else []
    return NameReport(
        name=name.name,
        kind=name.sites[0].kind,
        uses=sum(counts[site] for site in name.sites),
        worst=max(map(checker.diagnostic, name.sites), key=lambda each: each.status.weight),
        targets=tuple(each.name for each in working),
        min_ptx=_least_ptx(name, _oldest_nvidia(working), is_guarded=False),
        unchecked=tuple(sorted(set(name.unchecked))) if masks else (),
        is_host_code=is_host_code,
        is_guarded=any(site.live.is_guarded for site in name.sites),
    )


def _least_for_all(names: Sequence[_Name], target: Processor | None) -> LeastPtx | None:
    versions = {each.name: _least_ptx(each, target, is_guarded=True) for each in names}
    least = max(filter(None, versions.values()), default=None)
    if target is None or least is None:
        return None
    needers = tuple(name for name, version in versions.items() if version == least)
    return LeastPtx(least, target.name, () if least == target.min_ptx else needers)


def _deciders(names: Sequence[_Name]) -> list[str]:
    """Few names that between them rule out all that is ruled out."""
    left, deciders = reduce(or_, (each.fails for each in names), 0), []
    while left:
        ruled_out = [
            ((each.fails & left).bit_count(), each.sites[0].kind != Kind.FIELD) for each in names
        ]
        best = names[ruled_out.index(max(ruled_out))]
        deciders.append(best.name)
        left &= ~best.fails
    return deciders


def _oldest_nvidia(targets: Sequence[Processor]) -> Processor | None:
    own = (each for each in targets if each.min_ptx)
    return min(own, key=lambda each: each.min_ptx or NO_VERSION, default=None)


def _least_ptx(name: _Name, target: Processor | None, is_guarded: bool) -> Version | None:
    if target is None:
        return None
    bit = bits()[target.name]
    if name.sites[0].declared_target.is_binding:
        target = as_ptxas_knows(target)
    versions = [
        target.min_ptx
        if directives.is_header(site) or site.ruling or site.shared
        else judge(question(use_support.query_of(site), target)).min_ptx
        for site in name.sites
        if use_support.support_of_name(site).yes & bit
        and (site.live.possible & bit or not is_guarded)
    ]
    return max(filter(None, versions), default=None)
