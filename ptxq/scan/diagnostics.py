"""What there is to say of a use, on the chosen targets and LLVM release."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ptxq.errors import PtxqError
from ptxq.lookup.targets.processors import Processor
from ptxq.model.causes import Cause
from ptxq.model.kinds import Kind
from ptxq.model.statuses import Severity
from ptxq.scan.diagnostic_record import Diagnostic
from ptxq.scan.release_checks import ReleaseChecks
from ptxq.scan.sites import Site, Use
from ptxq.scan.target_checks import on_targets

if TYPE_CHECKING:
    from ptxq.scan.tree import Tree


class Checker:
    def __init__(self, targets: Sequence[Processor], llvm: int | None, strict: bool) -> None:
        self.targets, self.llvm, self._strict = targets, llvm, strict
        self.diagnostic = cache(self._diagnostic)
        self._releases = ReleaseChecks(targets, llvm)

    def is_problem(self, site: Site) -> bool:
        return self.diagnostic(site).status in (Severity.WARNING, Severity.FAILURE)

    def is_failure(self, site: Site) -> bool:
        return self.diagnostic(site).status == Severity.FAILURE

    def is_listed(self, site: Site) -> bool:
        """What is no use of a name is only worth a record where it is wrong."""
        return site.kind not in (Kind.DIRECTIVE, Kind.CONSTRAINT, Kind.MEMORY) or self.is_problem(
            site
        )

    def _diagnostic(self, site: Site) -> Diagnostic:
        found = [*self._releases.in_release(site), *self._releases.in_toolkit(site)]
        found += on_targets(site, self.targets)
        if site.flaw and site.kind == Kind.FIELD:
            found.append(Diagnostic(Severity.WARNING, site.flaw, (), Cause.PARTIAL_READ))
        status = max(
            (each.status for each in found), key=lambda each: each.weight, default=Severity.OK
        )
        worst = [each for each in found if each.status == status] or [Diagnostic(status)]
        return Diagnostic(
            Severity.FAILURE if self._strict and status == Severity.WARNING else status,
            _joined([*(each.note for each in worst), site.remark]),
            tuple(fix for each in worst for fix in each.fixes),
            worst[0].cause,
            tuple(name for each in worst for name in each.targets),
        )


def checked_uses(tree: "Tree", checker: Checker) -> Iterator[tuple[str, Use]]:
    """All that is worth a record. It closes the tree, and then raises for unreadable files."""
    with tree:
        tree.follow_callers(checker.is_failure)
        yield from tree.uses(checker.is_listed)
    if faults := [str(each) for each in tree.problems if each.is_fault]:
        raise PtxqError("; ".join(faults))


def _joined(parts: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, parts)))
