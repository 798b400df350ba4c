"""Why a processor refuses a use, or why that is not known."""

from functools import lru_cache
from typing import TYPE_CHECKING

from ptxq.lookup.isa.ptx_forms import why_not
from ptxq.lookup.isa.ptx_support import support_of
from ptxq.lookup.support.verdicts import judge
from ptxq.lookup.targets.phrases import phrase
from ptxq.lookup.targets.processors import Processor
from ptxq.model.causes import Cause
from ptxq.model.fixes import Action, Fixes, advise
from ptxq.model.kinds import Kind
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import VENDORS, owner_label
from ptxq.model.versions import Version
from ptxq.scan import directives, features, use_support
from ptxq.scan.masks import bits, members
from ptxq.scan.name_support import Query, question, subjects
from ptxq.scan.porting import counterpart_fix
from ptxq.scan.sites import Site

if TYPE_CHECKING:
    from ptxq.lookup.support.answers import Answer


def refusal(site: Site, target: Processor, is_foreign: bool) -> tuple[str, Fixes, Cause]:
    """The reason, the fixes and the cause."""
    if site.ruling:
        return site.ruling.reason, (), Cause.WRONG_VENDOR if is_foreign else Cause.WRONG_TARGET
    query, own = use_support.query_of(site), directives.own_processor(site.declared_target)
    if is_foreign:
        homes = [each.arch for each in subjects(query)]
        home = use_support.home_of(site) or homes[0]
        reason = f"it is for {owner_label(home)}, not for {VENDORS[target.arch].label}"
        return reason, counterpart_fix(site, target), Cause.WRONG_VENDOR
    if site.fault:
        return site.fault, (), Cause.MALFORMED
    if loses_feature(site, target):
        needed = features.needed_features(use_support.name_of(site))
        off = " and ".join(each for each in site.declared_target.disabled if each in needed)
        return f"the function's target-features turn off {off}", (), Cause.MISSING_FEATURE
    if directives.is_header(site) and own:
        if least := directives.version_fault(site.declared_target):
            reason = f"PTX .version {site.declared_target.ptx} does not support {site.spelling}"
            return reason, advise(Action.RAISE_VERSION_DIRECTIVE, version=least), Cause.PTX_VERSION
        takers = phrase(each.name for each in members(directives.takers(own)))
        fixes = advise(Action.GENERATE_FOR, targets=[target.name])
        return f"this file is for {takers}", fixes, Cause.WRONG_TARGET
    is_bound = (
        own and site.declared_target.is_binding and directives.takers(own) & bits()[target.name]
    )
    asked = own if own and is_bound else target
    ptx = directives.own_ptx(site.declared_target) if is_bound else None
    ptx = None if directives.version_fault(site.declared_target) else ptx
    wave = use_support.wave_of(site.declared_target)
    found = _answer(query, asked, wave if wave in asked.wave_sizes else None, ptx)
    fixes = tuple(
        fix._replace(action=Action.WRITE_TARGET)
        if is_bound and fix.action == Action.USE_VARIANT
        else fix
        for fix in found.fixes
    )
    reason = found.verdict.reason or "the compiler refuses it"
    return reason, fixes, found.cause or Cause.WRONG_TARGET


@lru_cache(maxsize=4096)
def _answer(query: Query, target: Processor, wave: int | None, ptx: Version | None) -> "Answer":
    """The uses of one name under different guards share the slow search for alternatives."""
    # This loads the parsers of pasted text, which a scan that finds no fault need not wait for.
    from ptxq.lookup.support.answers import answer_to

    return answer_to(question(query, target, wave, ptx), with_alternatives=True)


def loses_feature(site: Site, target: Processor) -> bool:
    """Whether only the function's own features keep the use from compiling."""
    if not site.declared_target.disabled:
        return False
    lost = features.losing_needed(site.declared_target, use_support.name_of(site))
    return bool(lost & use_support.support_of_name(site).yes & bits()[target.name])


def why_unknown(site: Site, target: Processor) -> str:
    query = use_support.query_of(site)
    if site.ruling:
        return site.ruling.why_unknown or site.ruling.reason
    if site.flaw:
        return site.flaw
    if site.kind == Kind.PTX and not support_of(query.text, site.operands):
        return f"ptxas was not seen to accept this form ({why_not(query.text, site.operands)})"
    if (
        site.declared_target.disabled
        and use_support.support_of_name(site).yes & bits()[target.name]
    ):
        return "the function's target-features turn off a feature that it may need"
    if not subjects(query):
        return "the tables do not have this name"
    own = (
        directives.own_processor(site.declared_target) if site.declared_target.is_binding else None
    )
    found = judge(question(query, own or target, None, directives.own_ptx(site.declared_target)))
    return found.reason if found.status == Compiles.UNKNOWN and found.reason else "not probed"
