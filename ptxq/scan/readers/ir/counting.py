"""Counts the uses in IR without placing them, on several cores.

Most functions need no more than a search for their calls, which are judged in bulk. Only one that
branches on the target or reads AMD's launch structures is read further, and then only in the lines
that this concerns.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import IO, NamedTuple

from ptxq.scan.readers.ir.constants import call_site, judged, keys_of
from ptxq.scan.readers.ir.launch_loads import ROOT_CALLS
from ptxq.scan.readers.ir.reader import Conditions, ModuleReader
from ptxq.scan.readers.ir.reflection import QUERIES, calls_always_kept
from ptxq.scan.sites import Occurrence, Site
from ptxq.scan.workers import shared_out
from ptxq.syntax.ir.calls import CALL
from ptxq.syntax.ir.functions import LARGEST_FUNCTION, Function, functions, pieces
from ptxq.syntax.ir.modules import (
    Module,
    module_properties,
    modules_from,
    modules_of,
)
from ptxq.syntax.ir.printed_form import NotPrintedError
from ptxq.syntax.ir.reflowing import reflowed
from ptxq.syntax.streams import MEGABYTE, extent, read_at

_LEAST_SHARE = 8 * MEGABYTE
_USUAL_LINE = 4096  # bytes within which a line ends
_MOST_UNJUDGED = 16384  # distinct calls
_MOST_READ_UNJUDGED = 16 * MEGABYTE  # since a call may be very long
_NEEDING_CONTEXT = QUERIES | ROOT_CALLS.keys()


class _Uses(NamedTuple):
    """Those of one piece that have the same conditions."""

    calls: list[bytes]
    others: list[Site]


class CountingHints(NamedTuple):
    """With the defaults, the counts are exactly those of `read_uses`."""

    # Branches are not followed in a function where this holds for no use.
    depends_on_target: Callable[[Site], bool] = lambda site: True
    # Gets the sites that are counted first, while the workers read the rest.
    prefetch: Callable[[Site], None] = lambda site: None


NO_HINTS = CountingHints()


def count_sites(stream: IO[bytes], hints: CountingHints, workers: int = 1) -> Counter[Site]:
    start = stream.tell()
    try:
        return _count_printed(stream, hints, workers, checks_form=True)
    except NotPrintedError:
        stream.seek(start)
        with reflowed(stream) as own:
            return _count_printed(own.copy, hints, workers, checks_form=False)


def _count_printed(
    stream: IO[bytes], hints: CountingHints, workers: int, checks_form: bool
) -> Counter[Site]:
    start, end = extent(stream)
    shares = min(workers, (end - start) // _LEAST_SHARE)
    if shares < 2:
        return _count(stream, modules_of(stream, checks_form), hints, checks_form, start, end)
    near_lines = range(start + _LEAST_SHARE, end, _LEAST_SHARE)
    shares_of_lines = list(pairwise([start, *_cuts(stream, near_lines, b"\n", _USUAL_LINE), end]))
    found = shared_out(
        lambda own: list(module_properties(stream, *own, checks_form, own[0] == start)),
        shares_of_lines,
        workers,
    )
    properties = next(found)
    first = start + _LEAST_SHARE // 2  # a short first range shows most names early
    # What is looked up here, while these workers are busy, the next ones inherit.
    early = _SiteCounter(hints.depends_on_target)
    for piece in pieces(stream, start, first):
        early.look_up(piece, Module(start))
    modules = modules_from(chain(properties, *found), start, end)
    near_functions = range(first, end, (end - first) // shares + 1)
    cuts = _cuts(stream, near_functions, b"\ndefine ", LARGEST_FUNCTION)
    ranges = list(pairwise([start, *cuts, end]))
    total: Counter[Site] = Counter()
    for part in shared_out(
        lambda own: _count(stream, modules, hints, checks_form, *own), ranges, len(ranges)
    ):
        for site in part:
            hints.prefetch(site)
        total.update(part)
    return total


def _cuts(stream: IO[bytes], offsets: range, opening: bytes, within: int) -> list[int]:
    """The start of the first line after each offset that opens so."""
    found = ((near, read_at(stream, near, within).find(opening)) for near in offsets)
    return sorted({near + distance + 1 for near, distance in found if distance >= 0})


def _count(
    stream: IO[bytes],
    modules: Sequence[Module],
    hints: CountingHints,
    checks_form: bool,
    start: int,
    end: int,
) -> Counter[Site]:
    counter = _SiteCounter(hints.depends_on_target)
    for module in modules:
        reader = ModuleReader(stream, module)
        for piece in pieces(stream, max(module.start, start), min(module.end, end)):
            counter.add(reader, piece, checks_form)
    return counter.total()


class _SiteCounter:
    def __init__(self, depends_on_target: Callable[[Site], bool]) -> None:
        self._depends_on_target = lru_cache(maxsize=4096)(depends_on_target)
        self._name_depends = lru_cache(maxsize=4096)(
            lambda name: name.startswith(b"llvm.") and depends_on_target(call_site(name))
        )
        self._call_depends = lru_cache(maxsize=8192)(self._call_depends_on_target)
        self._sites: Counter[Site] = Counter()
        self._calls: dict[Conditions, Counter[bytes]] = defaultdict(Counter)  # not judged yet
        self._others: dict[Conditions, Counter[Site]] = defaultdict(Counter)
        self._read = 0  # bytes, since they were last judged

    def look_up(self, piece: bytearray, module: Module) -> None:
        """Counts nothing, but fills the caches of the tables for the calls."""
        for function in _with_keys(functions(piece, module)):
            for call in function.calls:
                self._call_depends(call)

    def add(self, reader: ModuleReader, piece: bytearray, checks_form: bool) -> None:
        self._sites.update(site for _, site in reader.shared.occurrences(piece))
        found: dict[Conditions, _Uses] = defaultdict(lambda: _Uses([], []))
        is_module = not reader.module.is_excerpt
        for function in _with_keys(functions(piece, reader.module, checks_form)):
            reader.entered(function)
            if not (is_module and function.start and _NEEDING_CONTEXT.isdisjoint(function.calls)):
                loads = reader.loads(function)
                if self._needs_branches(reader, function, loads):
                    _add_by_block(reader, function, loads, found)
                    continue
                if loads:
                    found[reader.conditions].others.extend(map(itemgetter(1), loads))
            found[reader.conditions].calls.extend(function.calls)
            if function.assembly:
                found[reader.conditions].others.extend(reader.assembly_sites(function.assembly))
        for conditions, (calls, others) in found.items():
            self._calls[conditions].update(calls)
            if others:
                self._others[conditions].update(others)
        self._read += len(piece)
        if self._read > _MOST_READ_UNJUDGED or sum(map(len, self._calls.values())) > _MOST_UNJUDGED:
            self.total()

    def total(self) -> Counter[Site]:
        """Judges what has been found since the last time."""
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
        return self._sites

    def _needs_branches(
        self, reader: ModuleReader, function: Function, loads: list[Occurrence]
    ) -> bool:
        return not QUERIES.isdisjoint(function.calls) and (
            not function.is_whole
            or (
                any(map(self._call_depends, function.calls))
                and any(map(self._call_depends, function.calls[calls_always_kept(function) :]))
            )
            or any(self._depends_on_target(site) for _, site in loads)
            or any(map(self._depends_on_target, reader.assembly_sites(function.assembly)))
        )

    def _call_depends_on_target(self, call: bytes) -> bool:
        callee, verdict = judged(call)
        return bool(verdict.objections) or self._name_depends(callee)


def _with_keys(own: list[Function]) -> list[Function]:
    """Puts its key in the place of each call. One step for all is quicker than one for each."""
    keys, end = keys_of([call for each in own for call in each.calls]), 0
    for function in own:
        function.calls = keys[end : (end := end + len(function.calls))]
    return own


def _add_by_block(
    reader: ModuleReader,
    function: Function,
    loads: list[Occurrence],
    found: dict[Conditions, _Uses],
) -> None:
    starts: list[int] = []
    uses: list[_Uses] = []
    left = function.calls
    for offset, live in reader.blocks(function):
        start = function.start + offset
        if uses and (passed := len(CALL.findall(function.piece, starts[-1], start))):
            uses[-1].calls.extend(left[:passed])
            del left[:passed]
        starts.append(start)
        uses.append(found[reader.conditions.in_block(live)])
    uses[-1].calls.extend(left)
    for span, site in loads:
        uses[bisect(starts, function.start + span.start) - 1].others.append(site)
    for template in function.assembly:
        uses[bisect(starts, template.start) - 1].others.extend(reader.assembly_sites([template]))
