"""The few lines of a function that depend on a value, found without parsing the others."""

import re
from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import count

_NAME = rb'(?:"[^"\n]*+"|[a-zA-Z0-9_.$-]++)'
_CONTROL = re.compile(
    rb"\n(?!  %%)"  # which passes over most lines at once
    rb"(?:(%s):|; <label>:(\d++)| *+((?:br|indirectbr|to) [^\n]*+|switch [^\]]*+\]?))" % _NAME
)
_BRANCH = 3
_NUMBERED = re.compile(rb"%(\d++)")  # a value or a block
_METADATA = re.compile(rb"!\d++")
_ENDS_OF_NAMES = b", )\n\r]}>"
_VALUE = re.compile(rb"%" + _NAME)
_MOST_SEARCHED = 64  # values, whose searches cost about as much as an index of all

# What a program finds in its memory is no constant, even where the address depends on one.
_IN_MEMORY = rb"getelementptr [^@\n]*+$|atomicrmw |cmpxchg "

# It gives the value that a line passes its operands on to.
_PASSING = re.compile(
    rb" *+(?:(%" + _NAME + rb") = (?!" + _IN_MEMORY + rb")|store [^\n]*(%" + _NAME + rb"))"
)

Lines = dict[int, bytes]  # by their offsets
Outline = tuple[bytes | int, ...]  # text, and between it the numbers of values and blocks


def forward_slice(function: bytes, sources: Iterable[bytes]) -> Lines:
    """The lines that hold one of these texts, and the later ones that use what comes of them."""
    lines: Lines = {}
    pending = sorted(start for each in sources for start in _lines_with(function, each, 0))
    followed: set[bytes] = set()
    users: dict[bytes, list[int]] = {}
    while pending:
        if (start := heappop(pending)) in lines:
            continue
        end = function.find(b"\n", start) % (len(function) + 1)
        lines[start] = line = function[start:end]
        passing = _PASSING.match(line)
        if not passing or (value := passing[passing.lastindex or 0]) in followed:
            continue
        followed.add(value)
        if len(followed) <= _MOST_SEARCHED:
            later = _lines_with(function, value, end, is_value=True)
        else:
            users = users or _users(function)
            later = [each for each in users.get(value, ()) if each > start]
        for each in later:
            heappush(pending, each)
    return lines


def control_flow(function: bytes) -> tuple[Lines, list[int]]:
    """The labels, spelled `%name:`, and the branches; and the offsets of the labels alone."""
    lines, labels = {}, []
    for found in _CONTROL.finditer(function):
        start = found.start() + 1
        if found.lastindex == _BRANCH:
            lines[start] = found[_BRANCH]
        else:
            lines[start] = b"%%%s:" % (found[1] or found[2])
            labels.append(start)
    return lines, labels


def entry_end(text: bytearray, start: int, end: int) -> int:
    """Of the function between these offsets, an offset at or before its second block."""
    first_line = text.find(b"\n", start, end) + 1  # which may be the entry block's label
    found = _CONTROL.search(text, first_line, end)
    return found.start() if found else end


def outline_of(lines: Lines) -> Outline:
    """In order, and numbered afresh, so that like lines give equal outlines."""
    text = b"\n".join(map(lines.__getitem__, sorted(lines)))
    parts = _NUMBERED.split(_METADATA.sub(b"!", text))
    first_places: dict[bytes, int] = {}
    parts[1::2] = map(first_places.setdefault, parts[1::2], count())
    return tuple(parts)


def text_of(outline: Outline) -> str:
    return "".join(
        f"%{each}" if isinstance(each, int) else each.decode("latin-1") for each in outline
    )


def _lines_with(function: bytes, text: bytes, at: int, is_value: bool = False) -> list[int]:
    starts = []
    while (at := function.find(text, at)) >= 0:
        at += len(text)
        if not is_value or function[at : at + 1] in _ENDS_OF_NAMES:
            starts.append(function.rfind(b"\n", 0, at) + 1)
            at = function.find(b"\n", at) % (len(function) + 1)
    return starts


def _users(function: bytes) -> dict[bytes, list[int]]:
    """The lines that name each value."""
    users, start = defaultdict(list), 0
    for line in function.split(b"\n"):
        for value in _VALUE.findall(line):
            users[value].append(start)
        start += len(line) + 1
    return users
