"""Counts the uses in a range of IR.

Most functions need no more than a search for their calls, which are judged in bulk. Only one that
branches on the target or reads AMD's launch structures is read further, and then only in the lines
that this concerns.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import islice, pairwise
from operator import itemgetter
from typing import IO, NamedTuple

from ptxq.scan.readers.ir.constants import call_site, judged, shape_suffices
from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.readers.ir.launch_loads import ROOT_CALLS
from ptxq.scan.readers.ir.reader import Conditions, ModuleReader
from ptxq.scan.readers.ir.reflection import QUERIES, calls_always_kept
from ptxq.scan.sites import DeclaredTarget, Occurrence, Site
from ptxq.syntax.ir.calls import CALL
from ptxq.syntax.ir.functions import Function, functions, pieces
from ptxq.syntax.ir.modules import Module
from ptxq.syntax.streams import MEGABYTE

_MOST_REMEMBERED = 8192  # shapes
_MOST_UNJUDGED = 16384  # distinct calls
_MOST_READ_UNJUDGED = 16 * MEGABYTE  # since a call may be very long
_FIRST_READ_UNJUDGED = 2 * MEGABYTE  # since what is judged may settle later calls
_NO_LOADS: Sequence[Occurrence] = ()


class _Uses(NamedTuple):
    """Those of one piece that have the same conditions."""

    calls: list[bytes]
    others: list[Site]


class _Sieve:
    """Picks out the shapes that pass a test. It remembers those of earlier pieces."""

    def __init__(self, test: Callable[[bytes], bool]) -> None:
        self._test = test
        self._tested: set[bytes] = set()
        self._passed: set[bytes] = set()

    def passing(self, shapes: set[bytes]) -> set[bytes]:
        if len(self._tested) > _MOST_REMEMBERED:
            self._tested, self._passed = set(), set()
        if new := shapes - self._tested:
            self._tested |= new
            self._passed.update(filter(self._test, new))
        return self._passed & shapes


class SiteCounter:
    def __init__(self, stream: IO[bytes], hints: CountingHints, checks_form: bool) -> None:
        self._stream, self._checks_form = stream, checks_form
        self._depends_on_target = lru_cache(maxsize=4096)(hints.depends_on_target)
        self._is_harmless = hints.is_harmless
        self._needing_text = _Sieve(lambda shape: not shape_suffices(shape))
        self._dependent = lru_cache(maxsize=16)(
            lambda own_target: _Sieve(partial(self._call_depends_on_target, own_target))
        )
        self._reader_of = lru_cache(maxsize=1)(partial(ModuleReader, stream))
        self._sites: Counter[Site] = Counter()
        self._calls: dict[Conditions, Counter[bytes]] = defaultdict(Counter)  # not judged yet
        self._others: dict[Conditions, Counter[Site]] = defaultdict(Counter)
        self._until_judging = 0  # bytes
        self._guarded: set[str] = set()  # the spellings that `_sites` has under a guard

    def look_up(self, start: int, end: int) -> None:
        """Counts nothing, but fills the caches for the calls in this range."""
        for piece in pieces(self._stream, start, end):
            self._dependent("").passing(functions(piece, Module(start)).calls)

    def count(self, modules: Sequence[Module], start: int, end: int) -> Counter[Site]:
        """Raises NotPrintedError where it checks the form."""
        self._sites, self._guarded = Counter(), set()
        self._until_judging = _FIRST_READ_UNJUDGED
        for module in modules:
            if module.start < end and start < module.end:
                reader = self._reader_of(module)
                for piece in pieces(self._stream, max(module.start, start), min(module.end, end)):
                    self._add(reader, piece)
        self._judge()
        return self._sites

    def _add(self, reader: ModuleReader, piece: bytearray) -> None:
        self._sites.update(site for _, site in reader.shared.occurrences(piece))
        found: dict[Conditions, _Uses] = defaultdict(lambda: _Uses([], []))
        is_module = not reader.module.is_excerpt
        notable, distinct = functions(piece, reader.module, self._checks_form)
        read_in_full = self._needing_text.passing(distinct)
        read_closely = read_in_full | ROOT_CALLS.keys()
        mixed = _calls_where_vendors_meet(distinct)
        dependent = cache(lambda own: self._dependent(own).passing(distinct) | mixed)
        for function in map(reader.entered, notable):
            calls, loads = function.calls, _NO_LOADS
            if not (is_module and function.start and read_closely.isdisjoint(calls)):
                if not read_in_full.isdisjoint(calls):
                    self._sites.update(site for _, site in reader.occurrences(function))
                    continue
                loads = reader.loads(function)
            if not QUERIES.isdisjoint(calls) and self._needs_branches(
                reader, function, loads, dependent
            ):
                _add_by_block(reader, function, loads, found)
                continue
            uses = found[reader.conditions]
            uses.calls.extend(calls)
            if loads:
                uses.others.extend(map(itemgetter(1), loads))
            if function.assembly:
                uses.others.extend(reader.assembly_sites(function.assembly))
        self._keep(found, len(piece))

    def _keep(self, found: dict[Conditions, _Uses], read: int) -> None:
        for conditions, (calls, others) in found.items():
            self._calls[conditions].update(calls)
            if others:
                self._others[conditions].update(others)
        self._until_judging -= read
        if self._until_judging < 0 or sum(map(len, self._calls.values())) > _MOST_UNJUDGED:
            self._judge()

    def _judge(self) -> None:
        """What has been found since the last time."""
        for conditions, calls in self._calls.items():
            for call, times in calls.items():
                if call.startswith(b"llvm."):
                    self._sites[site := _site_of(conditions, call)] += times
                    if site.live.is_guarded:
                        self._guarded.add(site.spelling)
        for conditions, others in self._others.items():
            for site, times in others.items():
                self._sites[conditions.applied(site)] += times
        self._calls.clear()
        self._others.clear()
        self._until_judging = _MOST_READ_UNJUDGED

    def _needs_branches(
        self,
        reader: ModuleReader,
        function: Function,
        loads: Sequence[Occurrence],
        dependent_calls: Callable[[str], set[bytes]],  # by the function's own target
    ) -> bool:
        """The caller has seen that the function has one of the `QUERIES`."""
        calls, conditions = function.calls, reader.conditions
        dependent = dependent_calls(conditions.declared_target.target)
        if not function.is_whole:
            return True
        if not dependent.isdisjoint(calls):
            at_stake = dependent.intersection(calls[calls_always_kept(function) :])
            if at_stake and not all(
                self._is_settled(_site_of(conditions, each)) for each in at_stake
            ):
                return True
        if not (loads or function.assembly):
            return False
        others = [site for _, site in loads] + reader.assembly_sites(function.assembly)
        return any(self._depends_on_target(conditions.applied(site)) for site in others)

    def _is_settled(self, site: Site) -> bool:
        """Whether the guard of one more such use no longer matters."""
        return site.spelling in self._guarded and site in self._sites and self._is_harmless(site)

    def _call_depends_on_target(self, own_target: str, call: bytes) -> bool:
        callee, verdict = judged(call)
        site = call_site(callee)._replace(declared_target=DeclaredTarget(own_target))
        return callee.startswith(b"llvm.") and (
            bool(verdict.objections) or self._depends_on_target(site)
        )


def _calls_where_vendors_meet(calls: set[bytes]) -> set[bytes]:
    """All or none. A guard may be all that keeps such a call from the other vendor's targets."""
    text = b" ".join(calls)
    has_both = b"nvvm" in text and (b"llvm.amdgcn." in text or b"__oclc_" in text)
    return {each for each in calls if each.startswith(b"llvm.")} if has_both else set()


@lru_cache(maxsize=_MOST_REMEMBERED)
def _site_of(conditions: Conditions, call: bytes) -> Site:
    return conditions.applied(call_site(*judged(call), conditions.may_be_guarded))


def _add_by_block(
    reader: ModuleReader,
    function: Function,
    loads: Sequence[Occurrence],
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
