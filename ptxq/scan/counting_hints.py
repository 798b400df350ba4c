"""What the IR reader is told of the answers, so that it can count with less work."""

from functools import partial

from ptxq.lookup.support.verdicts import judge
from ptxq.model.kinds import Kind
from ptxq.model.vendors import Arch
from ptxq.model.versions import NO_VERSION
from ptxq.scan import directives, use_support
from ptxq.scan.diagnostics import Checker
from ptxq.scan.masks import bits, first_member, mask_of, vendor_mask
from ptxq.scan.name_support import question, subjects
from ptxq.scan.porting import grade_of
from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.sites import Site


def counting_hints(checker: Checker) -> CountingHints:
    """With these, the counts have as many failures and warnings as the uses themselves."""
    return CountingHints(
        depends_on_target=partial(_depends_on_target, checker),
        is_harmless=lambda site: not checker.is_problem(site),
        prefetch=partial(_prefetch, checker),
    )


def _depends_on_target(checker: Checker, site: Site) -> bool:
    releases = {None, checker.llvm} if site.kind == Kind.LLVM else set()
    if any(use_support.is_unusual(site.spelling, each) for each in releases):
        return True
    found = use_support.support_of_name(site)
    named = [*checker.targets, directives.own_processor(site.declared_target)]
    asked = vendor_mask(None) & ~found.foreign | mask_of(each.name for each in named if each)
    return bool(asked & ~found.yes) or _raises_least_ptx(site)


def _raises_least_ptx(site: Site) -> bool:
    oldest = first_member(vendor_mask(Arch.NVVM))
    query = use_support.query_of(site)
    if not (use_support.support_of_name(site).yes & bits()[oldest.name] and subjects(query)):
        return False
    return judge(question(query, oldest)).min_ptx > (oldest.min_ptx or NO_VERSION)


def _prefetch(checker: Checker, site: Site) -> None:
    checker.diagnostic(site)
    foreign = use_support.support_of_use(site).foreign
    for target in checker.targets:
        if foreign & bits()[target.name]:
            grade_of(site, target)
    if foreign and not (checker.targets or checker.llvm):
        grade_of(site, None)
