"""Cuts a module into pieces, and a piece into functions. Offsets count from the piece's start."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, repeat
from operator import attrgetter
from typing import IO, NamedTuple

from ptxq.syntax.ir.calls import (
    CALL,
    LONE_CALL,
    AsmString,
    clear_comments_and_strings,
    seem_alone,
    seem_whole,
    shapes_of,
)
from ptxq.syntax.ir.modules import Module, TargetAttributes, target_attributes
from ptxq.syntax.ir.printed_form import TOP_LEVEL, NotPrintedError, is_printed
from ptxq.syntax.streams import LONGEST_LINE, MEGABYTE, read_at

USUAL_PIECE = 384 << 10  # with its copies, it stays in the cache
LARGEST_FUNCTION = 6 * MEGABYTE  # a larger one comes in parts

_GROUP = re.compile(rb'#(?<= #)(\d++)(?![^"\n]*+"\()')  # but not in the function's name
_REST_OF_HEAD = rb"(?:fine(?P<define> )|clare [^\n@]*+(?P<declared>@))"
_HEAD = re.compile(rb"\nde" + _REST_OF_HEAD)
_HEAD_IN_EXCERPT = re.compile(rb"de(?<![^\s:-]de)" + _REST_OF_HEAD)
_BETWEEN_FUNCTIONS = (b"\n!", b"\n@", b"\nattributes", b"\ndeclare")
_DISCARDABLE = (b"define internal", b"define private", b"define linkonce", b"define available_")


@dataclass(slots=True)  # quicker to make and to read than a NamedTuple
class Function:
    """From one `define` to the next. What comes before a piece's first starts at 0."""

    piece: bytearray  # with only the calls' `@` left
    start: int
    end: int
    calls: list[bytes]  # the shapes of what `CALL` finds
    assembly: Sequence[AsmString]

    @property
    def is_whole(self) -> bool:
        return self.start > 0 and self.is_closed

    @property
    def is_closed(self) -> bool:
        """Whether this piece has its closing brace."""
        return self.piece.rfind(b"\n}", self.start, self.end) >= 0

    @property
    def is_discardable(self) -> bool:
        """Whether its linkage lets the compiler drop it when nothing calls it."""
        return self.piece.startswith(_DISCARDABLE, self.start)

    def text(self) -> bytes:
        return bytes(self.piece[self.start : self.end])

    def intrinsic_calls(self) -> list[tuple[int, bytes]]:
        """Each with the offset of its name."""
        calls = CALL.finditer(self.piece, self.start, self.end)
        return [(each.start(1), each[1]) for each in calls if each[1].startswith(b"llvm.")]

    def attributes(self, module: Module) -> TargetAttributes | None:
        piece, start = self.piece, self.start
        end = piece.find(b"\n", start, self.end) % (len(piece) + 1)
        if module.has_inline_attributes and piece.find(b'"target-', start, end) >= 0:
            return target_attributes(bytes(piece[start:end]))
        group = _GROUP.search(piece, start, end) if module.groups else None
        return module.groups.get(group[1]) if group else None


class Functions(NamedTuple):
    """Of one piece."""

    notable: list[Function]  # those that may hold a use, and the last one, which may go on
    calls: set[bytes]  # the distinct shapes


def pieces(stream: IO[bytes], start: int, end: int) -> Iterator[bytearray]:
    """Whole functions, where they are not too large. Each piece gets a line break in front."""
    while start < end and len(piece := _piece(stream, start, end - start)) > 1:
        start += len(piece) - 1
        yield piece


def functions(piece: bytearray, module: Module, checks_form: bool = False) -> Functions:
    """This changes the piece. It raises NotPrintedError where it checks the form."""
    original = bytes(piece)
    assembly = clear_comments_and_strings(piece)
    heads = list(TOP_LEVEL.finditer(piece))
    are_usual = all(map(attrgetter("lastindex"), heads))
    if module.is_excerpt or not are_usual:
        heads = list((_HEAD_IN_EXCERPT if module.is_excerpt else _HEAD).finditer(piece))
    starts = [0, *_clear_declarations(piece, heads)]
    ends = [*starts[1:], len(piece)]
    calls, distinct = _shapes_between(LONE_CALL, piece, starts, ends)
    if not seem_alone(distinct):
        calls, distinct = _shapes_between(CALL, piece, starts, ends)
        are_usual = are_usual and seem_whole(distinct)
    if checks_form and not (are_usual or is_printed(original)):
        raise NotPrintedError
    templates = defaultdict(list)
    for each in assembly:
        templates[starts[bisect(starts, each.start) - 1]].append(each)
    # An excerpt, or the rest of a function, may load through a pointer whose call is not here.
    kept = set(starts) if module.is_excerpt else {0, starts[-1], *templates}
    notable = [
        Function(piece, start, end, own, templates.get(start, ()))
        for start, end, own in zip(starts, ends, calls, strict=True)
        if own or start in kept
    ]
    return Functions(notable, distinct)


def _shapes_between(
    call: re.Pattern[bytes], piece: bytearray, starts: list[int], ends: list[int]
) -> tuple[list[list[bytes]], set[bytes]]:
    """Those of each range, and the distinct ones. One step for all is quicker than one for each."""
    found = list(map(call.findall, repeat(piece), starts, ends))
    shapes = shapes_of(list(chain.from_iterable(found)))
    return [shapes[a:b] for a, b in pairwise(accumulate(map(len, found), initial=0))], set(shapes)


def _clear_declarations(piece: bytearray, heads: list[re.Match[bytes]]) -> list[int]:
    """Blanks the `@` of each, and gives the offset of each `define`."""
    defines = []
    for each in heads:
        if each.lastgroup == "define":
            defines.append(each.end() - len(b"define "))
        else:
            piece[each.start("declared")] = ord(" ")
    return defines


def _piece(stream: IO[bytes], start: int, left: int) -> bytearray:
    text, size = bytearray(b"\n"), USUAL_PIECE
    while True:
        text += read_at(stream, start + len(text) - 1, min(size, left) - len(text) + 1)
        if len(text) <= size:
            return text
        cut = text.rfind(b"\n")
        if size < LARGEST_FUNCTION and not text.startswith(_BETWEEN_FUNCTIONS, cut):
            cut = text.rfind(b"\ndefine ")
        if cut > 0:
            del text[cut + 1 :]
        if cut > 0 or size > LONGEST_LINE:
            return text
        size *= 2
