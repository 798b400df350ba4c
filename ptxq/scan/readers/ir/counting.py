"""Counts the uses in IR without placing them, on several cores."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.readers.ir.site_counter import SiteCounter
from ptxq.scan.sites import Site
from ptxq.scan.workers import shared_out
from ptxq.syntax.ir.functions import pieces
from ptxq.syntax.ir.modules import module_properties, modules_from, modules_of
from ptxq.syntax.ir.printed_form import NotPrintedError
from ptxq.syntax.ir.reflowing import reflowed
from ptxq.syntax.streams import MEGABYTE, extent, read_at

_LEAST_SHARE = 8 * MEGABYTE
_USUAL_LINE = 4096  # bytes within which a line ends
_DEFINE = b"\ndefine "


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
    counter = SiteCounter(stream, hints, checks_form)
    if (workers := min(workers, (end - start) // _LEAST_SHARE)) < 2:
        return counter.count(modules_of(stream, checks_form), start, end)
    found = shared_out(
        lambda own: list(module_properties(stream, *own, checks_form, own[0] == start)),
        list(pairwise([start, *_line_starts(stream, start, end), end])),
        workers,
    )
    properties = next(found)
    first = start + _LEAST_SHARE // 2  # a short first range shows most names early
    counter.look_up(start, first)  # while these workers are busy; the next ones inherit it
    modules = modules_from(chain(properties, *found), start, end)
    ranges = list(pairwise([start, *_function_starts(stream, first, end, workers), end]))
    total: Counter[Site] = Counter()
    for part in shared_out(lambda own: counter.count(modules, *own), ranges, workers):
        for site in part.keys() - total.keys():
            hints.prefetch(site)
        total.update(part)
    return total


def _line_starts(stream: IO[bytes], start: int, end: int) -> Iterator[int]:
    for near in range(start + _LEAST_SHARE, end, _LEAST_SHARE):
        if (distance := read_at(stream, near, _USUAL_LINE).find(b"\n")) >= 0:
            yield near + distance + 1


def _function_starts(stream: IO[bytes], near: int, end: int, workers: int) -> Iterator[int]:
    """Ever closer together, so that the workers end at about the same time."""
    while piece := next(pieces(stream, near, end), None):
        near += len(piece) - 1
        if read_at(stream, near - 1, len(_DEFINE)) == _DEFINE:
            yield near
        near += max((end - near) // (workers + 1), _LEAST_SHARE // 8)
