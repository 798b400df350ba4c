"""Runs `ptxq scan`, and chooses between its report, its diagnostics and its records."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ptxq.errors import FAULT, NEGATIVE, SUCCESS, PtxqError
from ptxq.lookup.targets.llvm_releases import checked_release
from ptxq.lookup.targets.resolver import chosen_targets
from ptxq.model.statuses import Severity
from ptxq.output.diagnostics import write_diagnostics
from ptxq.output.messages import counted, tell
from ptxq.output.progress import file_progress
from ptxq.output.records.scan import Finding, findings
from ptxq.output.records.scan_report import Usage, porting_line, usage_records
from ptxq.output.style import Style
from ptxq.output.writer import write_records
from ptxq.scan.build_options import BuildOptions
from ptxq.scan.counting_hints import counting_hints
from ptxq.scan.diagnostics import Checker
from ptxq.scan.files import Listed
from ptxq.scan.porting import portings
from ptxq.scan.report import report, totals
from ptxq.scan.sites import Use
from ptxq.scan.tree import Tree

_PLAIN_REPORT = Usage._fields[:-1]  # the list of targets would make each line unreadably long


class Request(NamedTuple):
    paths: list[str] | None
    targets: list[str] | None = None
    llvm: int | None = None
    strict: bool = False
    lang: str | None = None
    defined: list[str] | None = None
    undefined: list[str] | None = None
    summary: bool = False
    pre_commit: bool = False
    directories: list[str] | None = None
    includes: list[str] | None = None


def run(request: Request, style: Style) -> int:
    if not request.paths and (sys.stdin is None or sys.stdin.isatty()):
        raise PtxqError("give a file or a directory to scan, or - for stdin")
    if style.format == "sarif" and (request.summary or style.columns):
        raise PtxqError("--format sarif takes neither --summary nor --columns")
    style.columns_of(Usage._fields if request.summary else Finding._fields)
    checker = Checker(
        chosen_targets(request.targets), checked_release(request.llvm), request.strict
    )
    build = BuildOptions(list(_macros(request)), request.directories or (), request.includes or ())
    paths = request.paths or ["-"]
    sources = map(Listed, paths) if request.pre_commit else paths
    with file_progress() as progress:
        tree = Tree(sources, request.lang, build, progress, counting_hints(checker))
    with tree:
        tree.follow_callers(checker.is_failure)
        _write(tree, checker, request, style)
    for problem in tree.problems:
        tell(str(problem))
    if any(problem.is_fault for problem in tree.problems):
        return FAULT
    return NEGATIVE if totals(tree.counts, checker)[Severity.FAILURE] else SUCCESS


def _write(tree: Tree, checker: Checker, request: Request, style: Style) -> None:
    problems = findings(tree.uses(checker.is_problem), checker)
    is_for_people = not style.chosen or (style.format == "table" and not style.columns)
    if style.format == "sarif":
        from ptxq.output.sarif import write_sarif

        write_sarif(problems, tree.problems)
    elif not is_for_people and not request.summary:
        write_records(
            findings(tree.uses(checker.is_listed), checker), Finding._fields, style, "scan"
        )
    elif request.summary or not (checker.targets or request.llvm):
        found = report(tree.counts, checker)
        if is_for_people and not request.summary:
            write_diagnostics(findings(_reported(tree, checker), checker), sys.stderr)
        fields = Usage._fields if style.chosen else _PLAIN_REPORT
        write_records(usage_records(found), fields, style, "scan", found=found, files=tree.scanned)
    else:
        write_diagnostics(problems, sys.stdout)
        for porting in portings(tree.counts, checker.targets) if checker.targets else ():
            print(": ".join(porting_line(porting)))
        if tree.scanned:
            print(_tally(totals(tree.counts, checker), tree.scanned))
        return
    if not any(map(checker.is_listed, tree.counts)) and tree.scanned:
        tell(f"no uses in {counted(tree.scanned, 'file')}")


def _reported(tree: Tree, checker: Checker) -> Iterator[tuple[str, Use]]:
    """Every failure, but each warning only once: the report has counted them."""
    has_failures = any(map(checker.is_failure, tree.counts))
    unsaid = {
        (s.spelling, checker.diagnostic(s).note) for s in tree.counts if checker.is_problem(s)
    }
    for path, use in tree.uses(checker.is_problem):
        key = use.site.spelling, checker.diagnostic(use.site).note
        if key in unsaid or checker.is_failure(use.site):
            yield path, use
        unsaid.discard(key)
        if not (unsaid or has_failures):
            return


def _macros(request: Request) -> Iterator[tuple[str, str | None]]:
    for text in request.defined or ():
        name, equals, value = text.partition("=")
        yield _macro_name(name), value if equals else "1"
    for text in request.undefined or ():
        yield _macro_name(text), None


def _macro_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text):
        raise PtxqError(f"{text[:60]!r} is no macro name")
    return text


def _tally(statuses: Counter[Severity], files: int) -> str:
    found = ", ".join(
        counted(statuses[each], each) for each in (Severity.FAILURE, Severity.WARNING)
    )
    return f"{counted(statuses.total(), 'use')} in {counted(files, 'file')}: {found}"
