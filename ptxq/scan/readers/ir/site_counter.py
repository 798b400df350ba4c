"""Counts the uses in a range of IR.

Most functions need no more than a search for their calls, which are judged in bulk. Only one that
branches on the target or reads AMD's launch structures is read further, and then only in the lines
that this concerns.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import filterfalse, islice, pairwise
from operator import itemgetter
from typing import IO, NamedTuple

from ptxq.scan.readers.ir.constants import call_site, judged, shape_suffices
from ptxq.scan.readers.ir.launch_loads import ROOT_CALLS
from ptxq.scan.readers.ir.reader import Conditions, ModuleReader
from ptxq.scan.readers.ir.reflection import QUERIES, calls_always_kept
from ptxq.scan.sites import DeclaredTarget, Occurrence, Site
from ptxq.syntax.ir.calls import CALL
from ptxq.syntax.ir.functions import Function, functions, pieces
from ptxq.syntax.ir.modules import Module
from ptxq.syntax.streams import MEGABYTE

_MOST_UNJUDGED = 16384  # distinct calls
_MOST_READ_UNJUDGED = 16 * MEGABYTE  # since a call may be very long
_NEEDING_CONTEXT = QUERIES | ROOT_CALLS.keys()


class _Uses(NamedTuple):
    """Those of one piece that have the same conditions."""

    calls: list[bytes]
    others: list[Site]


class SiteCounter:
    def __init__(
        self, stream: IO[bytes], depends_on_target: Callable[[Site], bool], checks_form: bool
    ) -> None:
        self._stream, self._checks_form = stream, checks_form
        self._depends_on_target = lru_cache(maxsize=4096)(depends_on_target)
        self._call_depends = lru_cache(maxsize=8192)(self._call_depends_on_target)
        self._sites: Counter[Site] = Counter()
        self._calls: dict[Conditions, Counter[bytes]] = defaultdict(Counter)  # not judged yet
        self._others: dict[Conditions, Counter[Site]] = defaultdict(Counter)
        self._read = 0  # bytes, since they were last judged

    def look_up(self, start: int, end: int) -> None:
        """Counts nothing, but fills the caches for the calls in this range."""
        for piece in pieces(self._stream, start, end):
            for call in functions(piece, Module(start)).calls:
                self._call_depends("", call)

    def count(self, modules: Sequence[Module], start: int, end: int) -> Counter[Site]:
        """Raises NotPrintedError where it checks the form."""
        self._sites = Counter()
        for module in modules:
            if module.start < end and start < module.end:
                reader = ModuleReader(self._stream, module)
                for piece in pieces(self._stream, max(module.start, start), min(module.end, end)):
                    self._add(reader, piece)
        self._judge()
        return self._sites

    def _add(self, reader: ModuleReader, piece: bytearray) -> None:
        self._sites.update(site for _, site in reader.shared.occurrences(piece))
        found: dict[Conditions, _Uses] = defaultdict(lambda: _Uses([], []))
        is_module = not reader.module.is_excerpt
        notable, distinct = functions(piece, reader.module, self._checks_form)
        read_in_full = set(filterfalse(shape_suffices, distinct))
        needing_context = _NEEDING_CONTEXT | read_in_full
        dependent = cache(lambda own: set(filter(partial(self._call_depends, own), distinct)))
        for function in notable:
            reader.entered(function)
            if not (is_module and function.start and needing_context.isdisjoint(function.calls)):
                if read_in_full and not read_in_full.isdisjoint(function.calls):
                    self._sites.update(site for _, site in reader.occurrences(function))
                    continue
                loads = reader.loads(function)
                if self._needs_branches(reader, function, loads, dependent):
                    _add_by_block(reader, function, loads, found)
                    continue
                if loads:
                    found[reader.conditions].others.extend(map(itemgetter(1), loads))
            found[reader.conditions].calls.extend(function.calls)
            if function.assembly:
                found[reader.conditions].others.extend(reader.assembly_sites(function.assembly))
        self._keep(found, len(piece))

    def _keep(self, found: dict[Conditions, _Uses], read: int) -> None:
        for conditions, (calls, others) in found.items():
            self._calls[conditions].update(calls)
            if others:
                self._others[conditions].update(others)
        self._read += read
        if self._read > _MOST_READ_UNJUDGED or sum(map(len, self._calls.values())) > _MOST_UNJUDGED:
            self._judge()

    def _judge(self) -> None:
        """What has been found since the last time."""
        for conditions, calls in self._calls.items():
            for call, times in calls.items():
                if call.startswith(b"llvm."):
                    site = call_site(*judged(call), conditions.may_be_guarded)
                    self._sites[conditions.applied(site)] += times
        for conditions, others in self._others.items():
            for site, times in others.items():
                self._sites[conditions.applied(site)] += times
        self._calls.clear()
        self._others.clear()
        self._read = 0

    def _needs_branches(
        self,
        reader: ModuleReader,
        function: Function,
        loads: list[Occurrence],
        dependent_calls: Callable[[str], set[bytes]],  # by the function's own target
    ) -> bool:
        if QUERIES.isdisjoint(calls := function.calls):
            return False
        conditions = reader.conditions
        dependent = dependent_calls(conditions.declared_target.target)
        if not function.is_whole or not (
            dependent.isdisjoint(calls)
            or dependent.isdisjoint(calls[calls_always_kept(function) :])
        ):
            return True
        if not (loads or function.assembly):
            return False
        others = [site for _, site in loads] + reader.assembly_sites(function.assembly)
        return any(self._depends_on_target(conditions.applied(site)) for site in others)

    def _call_depends_on_target(self, own_target: str, call: bytes) -> bool:
        callee, verdict = judged(call)
        site = call_site(callee)._replace(declared_target=DeclaredTarget(own_target))
        return callee.startswith(b"llvm.") and (
            bool(verdict.objections) or self._depends_on_target(site)
        )


def _add_by_block(
    reader: ModuleReader,
    function: Function,
    loads: list[Occurrence],
    found: dict[Conditions, _Uses],
) -> None:
    runs = reader.blocks(function)
    starts = [function.start + offset for offset, _ in runs]
    uses = [found[reader.conditions.in_block(live)] for _, live in runs]
    left = iter(function.calls)
    for own, (start, end) in zip(uses[:-1], pairwise(starts), strict=True):
        own.calls.extend(islice(left, len(CALL.findall(function.piece, start, end))))
    uses[-1].calls.extend(left)
    for span, site in loads:
        uses[bisect(starts, function.start + span.start) - 1].others.append(site)
    for template in function.assembly:
        uses[bisect(starts, template.start) - 1].others.extend(reader.assembly_sites([template]))
