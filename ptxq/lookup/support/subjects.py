"""From a pasted name to the measurements that answer for it, on each vendor."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ptxq.errors import NotFoundError
from ptxq.index import rows
from ptxq.lookup.hardware.sregs import registers_named
from ptxq.lookup.isa.lines import line_of
from ptxq.lookup.isa.ptx_support import why_no_ptx
from ptxq.lookup.names.history import successors
from ptxq.lookup.names.matches import Match
from ptxq.lookup.names.resolver import resolve
from ptxq.lookup.support.assembled import assembled, assembled_opcode, printed_by
from ptxq.lookup.support.probe_results import ProbeResult, probe_results
from ptxq.lookup.targets.processors import Processor, processors
from ptxq.model.fixes import Action, Fixes, advise
from ptxq.model.kinds import ASSEMBLY_KINDS, GPU_KINDS, Category, Kind, LinkType
from ptxq.model.operands import OperandVerdict
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import VENDORS, Arch

_OWN_KINDS: dict[str, Kind] = {
    Category.INTRINSIC: Kind.LLVM,
    Category.SREG: Kind.SREG,
    Category.INSTRUCTION: Kind.PTX,
}


class Subject(NamedTuple):
    """A name as one vendor's processors know it."""

    name: str
    kind: str
    arch: str
    rows: tuple[ProbeResult, ...]
    suffix: str = ""
    entry: int | None = None
    instead: Fixes | None = None  # for a name that LLVM removed: what to write now, if anything
    operands: OperandVerdict = OperandVerdict()  # which `rows` already allow for
    line: str = ""  # the pasted instruction or call that has those operands

    @property
    def title(self) -> str:
        return f"{self.name}.{self.suffix}" if self.suffix else self.name


@lru_cache(maxsize=4096)
def subjects_of(text: str) -> tuple[Subject, ...]:
    """One for each vendor that has the name; for a CPU's name, one of its architecture."""
    try:
        matches = resolve(text)
    except NotFoundError as error:
        # `fma.rn.f16` reads as llvm.fma with a wrong suffix, and is PTX all the same.
        if found := assembled_opcode(line_of(text)):
            return (Subject(*found),)
        if error.reason:
            raise
        raise NotFoundError(text, why_no_ptx(text)) from None
    # Where one spelling is several kinds of name, the first of them speaks for it.
    matches.sort(key=lambda match: (*GPU_KINDS, _kind(match)).index(_kind(match)))
    subjects = [_subject(text, arch, matches) for arch in VENDORS]
    if own := tuple(subject for subject in subjects if subject):
        return own if len(own) > 1 else (*own, *_perhaps_in_hip(own[0]))
    first = matches[0]
    return (Subject(first.matched, first.kind, first.arch, (), first.suffix),)


def _kind(match: Match) -> str:
    is_register = match.category == Category.SREG or match.matched.startswith(("%", "WARP_SZ"))
    if is_register and match.kind in ("", Kind.PTX) and match.category != Category.REGISTER:
        return Kind.SREG
    if match.link == LinkType.ALIAS:
        return _OWN_KINDS.get(match.category, match.kind)
    return Kind.CLANG if match.kind == Kind.BUILTIN else match.kind


def _subject(text: str, arch: str, matches: Sequence[Match]) -> Subject | None:
    if not (own := [match for match in matches if match.arch in (arch, Arch.GENERIC)]):
        return None
    first, kind = own[0], _kind(own[0])
    # A whole line says more than the name in it.
    if kind in ASSEMBLY_KINDS and (
        found := assembled_opcode(line_of(text)) or assembled(line_of(first.matched))
    ):
        return Subject(*found, entry=first.entry)
    if kind == Kind.PTX and first.link == LinkType.ALIAS and (found := printed_by(first.matched)):
        return Subject(*found, entry=first.entry)
    name = first.name if first.link == LinkType.ALIAS else first.matched
    if kind == Kind.SREG and first.link == LinkType.ALIAS:
        name = registers_named(first.matched)[0].name
    if kind == Kind.CLANG and probe_results(Kind.CUDA, name):
        kind = Kind.CUDA  # __syncthreads is a builtin too, but nvcc knows more targets
    measured = probe_results(kind, name)
    # Clang checks features by itself, and an assembler takes more than LLVM emits.
    # Nor does an intrinsic speak for a function with overloads that are something else.
    is_whole = all(match.category != Category.FUNCTION for match in own if _kind(match) == kind)
    if not measured and is_whole and kind not in (Kind.LLVM, Kind.CLANG, Kind.PTX, Kind.GCN):
        measured = tuple(row for match in own if _kind(match) == kind for row in _inherited(match))
    if first.removed and kind == Kind.LLVM:
        return _removed(first, arch)
    if not measured:
        measured = (_unmeasured(first, arch),)
    suffix = first.suffix if kind == Kind.LLVM else ""
    return Subject(name, kind, arch, measured, suffix, first.entry)


def _perhaps_in_hip(subject: Subject) -> list[Subject]:
    """A CUDA name that a HIP newer than the one probed may have is not AMD's `no`."""
    if subject.kind != Kind.CUDA or (Compiles.UNKNOWN,) not in rows(
        "SELECT in_hip FROM port_in_hip WHERE name = ?", subject.name
    ):
        return []
    targets = frozenset(processor.name for processor in processors(Arch.AMDGCN))
    reason = "HIP 6.2 lacks it, and later half-precision headers were not probed"
    row = ProbeResult(subject.name, Compiles.UNKNOWN, targets, "", reason)
    return [Subject(subject.name, Kind.HIP, Arch.AMDGCN, (row,))]


def _inherited(match: Match) -> list[ProbeResult]:
    """The answers of the intrinsic or register that a name stands for."""
    if match.category not in (Category.INTRINSIC, Category.SREG):
        return []
    return [
        row._replace(evidence=f"{row.evidence}, for {match.name}")
        for row in probe_results(_OWN_KINDS[match.category], match.name)
        if match.link != LinkType.DECLARED and match.suffix in ("", row.variant)
    ]


def _removed(match: Match, arch: str) -> Subject:
    """Today's LLVM either upgrades a call of it, or cannot compile one."""
    [(until, replacement, upgrade)] = rows(
        "SELECT until, coalesce(replacement, ''), (SELECT upgrade FROM earlier_definition d"
        " WHERE d.name = e.name AND last = until) FROM entries e WHERE id = ?",
        match.entry,
    )
    gone, row = f"it was last in LLVM {until}", _unmeasured(match, arch)
    calls = [each.intrinsic for each in successors(match.name)]
    if upgrade == "upgraded" and len(calls) == 1 and not match.overloads and calls[0] != match.name:
        with suppress(NotFoundError):
            for heir in subjects_of(calls[0]):
                if heir.arch == arch:
                    remark = f"{gone}; the parser upgrades it to {heir.title}"
                    own = tuple(
                        each._replace(reason=each.reason or remark)
                        for each in heir.rows
                        if heir.suffix in ("", each.variant)
                    )
                    return Subject(match.name, Kind.LLVM, arch, own, "", heir.entry)
    if upgrade in ("kept", "refused"):
        row = row._replace(status=Compiles.NO, reason=f"{gone}, and the parser does not upgrade it")
    else:
        row = row._replace(reason=f"not probed: {gone}")
    advice = advise(Action.USE, replacement) if replacement else ()
    return Subject(match.name, Kind.LLVM, arch, (row,), match.suffix, match.entry, advice)


def _unmeasured(match: Match, arch: str) -> ProbeResult:
    reason = "not probed"
    if match.releases == 0:
        reason = "not probed: only NVIDIA's libNVVM has it"
    elif match.category in (
        Category.REGISTER,
        Category.CLASS,
        Category.PRESSURE_SET,
        Category.HARDWARE_REGISTER,
        Category.FIELD,
    ):
        reason = f"not probed: a {match.category} is not compiled by itself"
    elif match.kind == Kind.BUILTIN:
        reason = f"Clang was not seen to take this name; ask for its intrinsic, {match.name}"
    targets = frozenset(processor.name for processor in processors(arch))
    return ProbeResult(match.name, Compiles.UNKNOWN, targets, "", reason)


def for_vendor(subjects: tuple[Subject, ...], target: Processor) -> Subject:
    return next((each for each in subjects if each.arch == target.arch), subjects[0])
