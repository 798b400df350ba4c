"""The uses in IR, each with its function's target and its block's liveness."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from heapq import merge
from operator import itemgetter
from typing import IO

from ptxq.model.kinds import Kind
from ptxq.model.span import Span
from ptxq.scan.liveness import ALWAYS, Liveness, undecided
from ptxq.scan.readers import inline_assembly
from ptxq.scan.readers.ir import reflection
from ptxq.scan.readers.ir.constants import call_site, judged
from ptxq.scan.readers.ir.launch_loads import ASSUMED_NAME, ROOT_CALLS, LaunchLoads
from ptxq.scan.readers.ir.shared_globals import SharedGlobals
from ptxq.scan.sites import DeclaredTarget, Occurrence, Site, Use, advanced, located
from ptxq.syntax.inline.ir import unescaped, with_placeholders
from ptxq.syntax.inline.template import verbatim
from ptxq.syntax.ir.calls import AsmString
from ptxq.syntax.ir.functions import Function, functions, pieces
from ptxq.syntax.ir.modules import Module, TargetAttributes, modules_of
from ptxq.syntax.ir.named_types import NamedTypes
from ptxq.syntax.ir.printed_form import NotPrintedError
from ptxq.syntax.ir.reflowing import reflowed
from ptxq.syntax.streams import MEGABYTE, read_at

_CALLERS_DOUBT = undecided("whether `__nvvm_reflect` lets a call to this function through")
_BRANCH_DOUBT = undecided(reflection.DOUBT)


@dataclass(frozen=True, eq=False)  # a reader makes each once, so identity is the quickest key
class Conditions:
    """What holds for all the uses in a function, or in a block."""

    live: Liveness
    declared_target: DeclaredTarget
    may_be_guarded: bool  # by a branch on `__oclc_ISA_version` in its callers

    def in_block(self, block: Liveness) -> "Conditions":
        return _in_block(self, block)

    def applied(self, site: Site) -> Site:
        live = site.live if self.live is ALWAYS else site.live.both(self.live)
        return Site(site.spelling, site.kind, live, self.declared_target, *site[4:])


@lru_cache(maxsize=1024)
def _in_block(function: Conditions, block: Liveness) -> Conditions:
    return replace(function, live=block if function.live is ALWAYS else function.live.both(block))


def read_uses(stream: IO[bytes], wanted: Collection[Site]) -> Iterator[Use]:
    """All the uses in each function that may hold one of these names."""
    start = stream.tell()
    try:
        modules = modules_of(stream, checks_form=True)
        _check_form(stream, modules)
    except NotPrintedError:
        stream.seek(start)
        yield from _reflowed_uses(stream, wanted)
        return
    line = 0  # of the break in front of each piece
    for piece, occurrences in _by_piece(stream, modules, wanted):
        yield from located(piece, occurrences, line)
        line += piece.count(b"\n") - 1


def _check_form(stream: IO[bytes], modules: Iterable[Module]) -> None:
    """All of it beforehand, since a use that is given cannot be taken back."""
    for module in modules:
        for piece in pieces(stream, module.start, module.end):
            functions(piece, module, checks_form=True)


def _reflowed_uses(stream: IO[bytes], wanted: Collection[Site]) -> Iterator[Use]:
    """Each at its place in the original."""
    passed = stream.tell()
    start, line, column = 0, 1, 1
    with reflowed(stream) as own:
        for piece, occurrences in _by_piece(own.copy, modules_of(own.copy), wanted):
            text = read_at(stream, passed, own.origin(start + len(piece) - 1) - passed)
            moved = [
                (
                    Span(
                        own.origin(start + a - 1) - passed, own.origin(start + b - 2) + 1 - passed
                    ),
                    site,
                )
                for (a, b), site in occurrences
            ]
            yield from located(text, moved, line, column)
            line, column = advanced(line, column, text)
            start, passed = start + len(piece) - 1, passed + len(text)


def _by_piece(
    stream: IO[bytes], modules: Iterable[Module], wanted: Collection[Site]
) -> Iterator[tuple[bytes, Iterator[Occurrence]]]:
    spellings = {site.spelling for site in wanted}
    is_wanted = lru_cache(maxsize=4096)(lambda call: judged(call)[0].decode() in spellings)
    wants_fields = any(site.kind == Kind.FIELD for site in wanted)
    for module in modules:
        reader = ModuleReader(stream, module)
        for piece in pieces(stream, module.start, module.end):
            shared = reader.shared.occurrences(piece)
            occurrences = (
                occurrence
                for function in map(reader.entered, functions(piece, module).notable)
                if any(map(is_wanted, function.calls))
                or not function.is_whole
                or (wants_fields and reader.may_load(function))
                or any(
                    site.spelling in spellings for site in reader.assembly_sites(function.assembly)
                )
                for occurrence in reader.occurrences(function)
            )
            yield (
                bytes(piece),
                merge(shared, occurrences, key=itemgetter(0)) if shared else occurrences,
            )


class ModuleReader:
    """Its state is that of the function last entered, which may span pieces."""

    def __init__(self, stream: IO[bytes], module: Module) -> None:
        self.module = module
        self._types = NamedTypes(stream, module)
        self.shared = SharedGlobals(stream, module)
        self._loads: LaunchLoads | None = None
        head = read_at(stream, module.start, min(module.end - module.start, MEGABYTE))
        self._asks_for_isa = b"@__oclc_ISA_version = " in head
        self._has_attributes = bool(module.groups) or module.has_inline_attributes
        self._known_conditions = lru_cache(maxsize=256)(self._conditions_of)
        self.conditions = self._conditions_of(False, None)

    def entered(self, function: Function) -> Function:
        if function.start:
            attributes = function.attributes(self.module) if self._has_attributes else None
            self.conditions = self._known_conditions(function.is_discardable, attributes)
            self._loads = None
        return function

    def may_load(self, function: Function) -> bool:
        """Whether the function may read AMD's launch structures."""
        has_root = not ROOT_CALLS.keys().isdisjoint(function.calls)
        return has_root or bool(self._loads) or self._may_assume(function)

    def assembly_sites(self, templates: Iterable[AsmString]) -> list[Site]:
        """Without the function's conditions."""
        is_gpu = not self.module.is_for_cpu
        return [site for each in templates for _, site in _instructions(each.text, is_gpu)]

    def occurrences(self, function: Function) -> list[Occurrence]:
        found = [
            (Span(at + start, at + end), site)
            for at, literal in function.assembly
            for (start, end), site in _instructions(literal, not self.module.is_for_cpu)
        ]
        for at, call in function.intrinsic_calls():
            callee, verdict = judged(call)
            site = call_site(callee, verdict, self.conditions.may_be_guarded)
            found.append((Span(at, at + len(callee)), site))
        start = function.start
        found += [(Span(start + a, start + b), site) for (a, b), site in self.loads(function)]
        blocks = self.blocks(function)
        placed, place = [], 0
        for span, site in sorted(found, key=itemgetter(0)):
            while place + 1 < len(blocks) and blocks[place + 1][0] <= span.start - function.start:
                place += 1
            placed.append((span, self.conditions.in_block(blocks[place][1]).applied(site)))
        return placed

    def loads(self, function: Function) -> list[Occurrence]:
        """Of launch fields, without the function's conditions. Spans count from its start."""
        if not self.may_load(function):
            return []
        module, named_type = self.module, partial(self._types.definition, function)
        loads = self._loads or LaunchLoads(module.code_object, module.is_excerpt)
        # Megabytes of attributes and metadata may follow the last function.
        self._loads = None if function.is_closed and not module.is_excerpt else loads
        return loads.follow(function.text(), named_type, self._may_assume(function))

    def blocks(self, function: Function) -> list[tuple[int, Liveness]]:
        """Their offsets count from the function's start."""
        if not reflection.QUERIES.isdisjoint(function.calls):
            if function.is_whole:
                return reflection.block_liveness(function, self.module.arch_strings)
            self.conditions = replace(self.conditions, live=_BRANCH_DOUBT)  # an excerpt, or a part
        return [(0, ALWAYS)]

    def _conditions_of(
        self, is_discardable: bool, attributes: TargetAttributes | None
    ) -> Conditions:
        cpu, features, disabled = attributes or TargetAttributes()
        return Conditions(
            _CALLERS_DOUBT if is_discardable and self.module.arch_strings else ALWAYS,
            DeclaredTarget(
                cpu, features=features, is_host=self.module.is_for_cpu, disabled=disabled
            ),
            is_discardable and self._asks_for_isa,
        )

    def _may_assume(self, function: Function) -> bool:
        return self.module.is_excerpt and bool(
            ASSUMED_NAME.search(function.piece, function.start, function.end)
        )


@lru_cache(maxsize=1024)
def _instructions(literal: bytes, is_gpu: bool) -> list[Occurrence]:
    # Latin-1 keeps the offsets those of the bytes, and so do two spaces for a no-break space.
    literal = literal.replace(b"\xc2\xa0", b"  ")
    template = with_placeholders(unescaped(verbatim(literal.decode("latin-1"), 0)))
    return list(inline_assembly.read(template, is_gpu))
