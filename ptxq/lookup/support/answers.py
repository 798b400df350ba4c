"""On which GPUs a name compiles, and into what."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ptxq.errors import NotFoundError
from ptxq.index import rows
from ptxq.lookup.isa.lines import Line
from ptxq.lookup.operands.pasted import verdict_of_call, verdict_of_line
from ptxq.lookup.support.advice import cause_and_fixes
from ptxq.lookup.support.assembled import assembled
from ptxq.lookup.support.objections import with_operands
from ptxq.lookup.support.pasted_names import names_meant, register_read_by
from ptxq.lookup.support.probe_results import ProbeResult, names_on
from ptxq.lookup.support.subjects import Subject, for_vendor, subjects_of
from ptxq.lookup.support.substitutes import alternatives
from ptxq.lookup.support.verdicts import Question, Verdict, checked_wave, judge
from ptxq.lookup.targets.processors import Processor, processor, processors
from ptxq.lookup.targets.resolver import chosen_targets
from ptxq.model.causes import Cause
from ptxq.model.fixes import Action, Fixes, among
from ptxq.model.kinds import ASSEMBLY_KINDS, Category, Kind
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import VENDORS
from ptxq.model.versions import checked_ptx


class Answer(NamedTuple):
    """One name on one processor, with what would help where it does not compile."""

    question: Question
    verdict: Verdict
    cause: Cause | None
    fixes: Fixes

    @property
    def target(self) -> Processor:
        return self.question.processor

    @property
    def status(self) -> Compiles:
        return self.verdict.status

    @property
    def instructions(self) -> tuple[str, ...]:
        return self._passed[0].instructions if self._passed else ()

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(row.variant for row in self._passed if row.variant))

    @property
    def waves(self) -> tuple[int, ...]:
        either = self.target.wave_sizes
        sizes = {size for row in self._passed for size in ([row.wave] if row.wave else either)}
        return tuple(sorted(size for size in sizes if self.question.wave in (None, size)))

    @property
    def is_for_operands(self) -> bool:
        """Whether it is the operands that keep the answer from being yes."""
        return self.status != Compiles.YES and any(row.is_objection for row in self.verdict.rows)

    @property
    def unchecked(self) -> tuple[str, ...]:
        return self.question.subject.operands.unchecked if self.status == Compiles.YES else ()

    @property
    def _passed(self) -> Sequence[ProbeResult]:
        return self.verdict.rows if self.status == Compiles.YES else ()


def answers(
    name: str,
    targets: Iterable[str] | str = (),
    *,
    wave: int | None = None,
    ptx: str | None = None,
    within: str = "",
) -> list[Answer]:
    """One for each target, or else for each processor of the vendors that have the name.

    `within` is the pasted text of which the name is one line.
    """
    chosen = chosen_targets(targets)
    questions = _questions(name, within or name, chosen, wave, ptx)
    return [answer_to(each, bool(chosen)) for each in questions]


def answers_without_advice(name: str, within: str, chosen: tuple[Processor, ...]) -> list[Answer]:
    """Finding causes and fixes takes longer than the verdicts."""
    return [Answer(q, judge(q), None, ()) for q in _questions(name, within, chosen, None, None)]


def answers_against_operands(text: str, within: str) -> list[Answer]:
    """Those that the operands keep from being yes. Most lines need no verdict to show none."""
    subjects = (each for name in names_meant(text) for each in _subjects_as_written(name, within))
    if not any(row.is_objection for each in subjects for row in each.rows):
        return []
    return [each for each in answers_without_advice(text, within, ()) if each.is_for_operands]


@lru_cache(maxsize=8192)
def answer(name: str, target: str, wave: int | None = None, ptx: str | None = None) -> Answer:
    """For a processor's exact name. It leaves out the search for alternatives, which is slow."""
    own = processor(target)
    subject = for_vendor(subjects_of(name), own)
    return answer_to(Question(subject, own, checked_wave(wave), checked_ptx(ptx)), False)


@lru_cache(maxsize=4096)
def supported_targets(
    name: str, wave: int | None = None, ptx: str | None = None
) -> tuple[str, ...]:
    """The processors whose answer is yes."""
    wave, version = checked_wave(wave), checked_ptx(ptx)
    return tuple(
        target.name
        for subject in subjects_of(name)
        for target in processors(subject.arch)
        if judge(Question(subject, target, wave, version)).status == Compiles.YES
    )


@cache
def entries_on(target: str) -> frozenset[int]:
    """The catalog's entries whose own name compiles for a processor."""

    def works(category: str, kind: str, name: str) -> bool:
        if category != Category.INSTRUCTION:
            return (Kind.SREG if category == Category.SREG else kind, name) in names_on(target)
        results = found.rows if (found := assembled(Line(name))) else ()
        return any(row.status == Compiles.YES and target in row.targets for row in results)

    entries = rows(
        "SELECT id, category, kind, name FROM entries WHERE arch IN (?, 'generic')",
        processor(target).arch,
    )
    return frozenset(entry for entry, *facts in entries if works(*facts))


def _questions(
    text: str, within: str, chosen: tuple[Processor, ...], wave: int | None, ptx: str | None
) -> Iterator[Question]:
    wave, version = checked_wave(wave), checked_ptx(ptx)
    for name in names_meant(text):
        subjects = _subjects_as_written(name, within)
        if not chosen and subjects[0].arch not in VENDORS:
            raise NotFoundError(text, f"it belongs to {subjects[0].arch}, not to a GPU")
        for target in chosen or [each for s in subjects for each in processors(s.arch)]:
            yield Question(for_vendor(subjects, target), target, wave, version)


@lru_cache(maxsize=64)
def _subjects_as_written(name: str, within: str) -> tuple[Subject, ...]:
    meant = subjects_of(register_read_by(name) or name)
    return tuple(_as_written(each, name, within) for each in meant)


def _as_written(subject: Subject, text: str, within: str) -> Subject:
    is_line = subject.kind in ASSEMBLY_KINDS or register_read_by(text)
    verdict = verdict_of_line(text, within) if is_line else verdict_of_call(text)
    return with_operands(subject._replace(line=text), verdict)


def answer_to(question: Question, with_alternatives: bool) -> Answer:
    verdict = judge(question)
    if verdict.status == Compiles.YES:
        return Answer(question, verdict, None, ())
    cause, fixes = cause_and_fixes(question, verdict)
    is_lacking = cause in (Cause.WRONG_TARGET, Cause.REMOVED)
    if with_alternatives and is_lacking and not among(fixes, Action.USE_SYNC):
        fixes += alternatives(question)
    return Answer(question, verdict, cause, fixes)
