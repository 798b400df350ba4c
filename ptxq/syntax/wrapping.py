"""Takes code out of what it was copied with: colour codes, a log's prefixes, a tool's banners.

Every line keeps its number, and `Unwrapped` leads each column back to the original.
"""

import re
from array import array
from collections.abc import Iterator

from ptxq.syntax.blanking import is_grep_prefix

_COLOUR = re.compile(r"\x1b\[[0-9;:]{0,40}[mK]")
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
# `gh run view --log` puts the job and the step in front, and GitLab the stream behind.
_TIME_STAMP = re.compile(
    rf"(?:[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t\ufeff?)?\[?(?:\d{{4}}-\d\d-\d\d[T ])?{_TIME}\]?"
    r"(?: \d\d[OE]\+?)?(?: |$)",
    re.M,
)
# These start a line of a module, so whatever stands before them is the log's.
_LANDMARK = re.compile(
    r'\.version \d+\.\d+[ \t]*$|; ModuleID = |target (?:triple|datalayout) = "|\.amdgcn_target "'
    r"|define [^\n@]{1,300}@[^\n]*\{$",
    re.M,
)
_COMMENT_OR_STRING = re.compile(r"""//|/\*|[;"']|^\s*(?:\*|#(?!\d))|[a-z]$""")
_NUMBER = r"(?=[a-fx]*+\d)[\da-fx]++"  # the id of a thread may be hexadecimal
_PREFIX_PART = re.compile(rf"(?P<number>\b{_NUMBER}\b|\d+)|(?P<space>\s+)|.")
_PTX_VERSION = re.compile(r"[ \t]*\.version \d+\.\d")
_PTX_PREAMBLE = re.compile(r"(?>\s++|//[^\n]*+|/\*.*?\*/|#[^\n]*+)*+", re.S)
_PTX_LINE = re.compile(r"\s*(?:\.[a-z]|//|/\*|[(){}])|.*\*/|[^=]*(?:;\s*(?://.*)?|[,({]\s*)$")
_LONGEST_PREFIX = 500
_HEAD = 1 << 16


class Unwrapped:
    def __init__(self, text: str) -> None:
        self._prefix_lengths = array("H")
        self._coloured: dict[int, str] = {}  # as they were, by their number
        self.text = "\n".join(self._bare_lines(text))

    def column(self, line: int, column: int) -> int:
        """Where the character at this place stood."""
        column += self._prefix_lengths[line - 1]
        for code in _COLOUR.finditer(self._coloured.get(line, "")):
            if code.start() >= column:
                break
            column += len(code[0])
        return column

    def _bare_lines(self, text: str) -> Iterator[str]:
        learnt = None
        for number, line in enumerate(text.split("\n"), 1):
            if "\x1b" in line:
                self._coloured[number], line = line, _COLOUR.sub("", line)
            start = stamp.end() if (stamp := _TIME_STAMP.match(line)) else 0
            if landmark := _LANDMARK.search(line, start):
                lead = line[start : landmark.start()]
                if _is_prefix(lead):
                    learnt = _pattern_of(lead)
                elif not lead.strip():
                    learnt = None
            if learnt and (prefix := learnt.match(line, start, start + _LONGEST_PREFIX)):
                start = prefix.end()
            self._prefix_lengths.append(start)
            yield line[start:]


def is_wrapped(text: str) -> bool:
    """Whether it has colour codes, or its lines have a log's prefixes."""
    return "\x1b[" in text or is_from_terminal(text) or any(map(_is_prefix, _leads(text)))


def is_from_terminal(text: str) -> bool:
    """The signs that no source file has at its start."""
    first = text[:_HEAD].lstrip().split("\n", 5)[:5]
    return any(_COLOUR.search(line) or _TIME_STAMP.match(line) for line in first)


def is_one_module(ptx: str) -> bool:
    """Whether it starts as a compiler's PTX does, and has no second start."""
    preamble = _PTX_PREAMBLE.match(ptx)
    start = _PTX_VERSION.match(ptx, preamble.end()) if preamble else None
    return bool(start and ptx.find("\n.version ", start.end()) < 0)


def without_prose(ptx: str) -> str:
    """Empties the lines around whole modules, such as cuobjdump's banners or the rest of a log.

    Since a statement of PTX runs to its `;`, they would swallow the directives after them.
    """
    lines = ptx.split("\n")
    if not any(map(_PTX_VERSION.match, lines)):
        return ptx
    depth = 0
    settled = 0  # the lines before this one end a statement or a comment
    for place, line in enumerate(lines):
        if _PTX_VERSION.match(line):
            lines[settled:place] = [""] * (place - settled)
            depth, settled = 0, place + 1
        elif depth or _PTX_LINE.match(line):
            code = line.partition("//")[0].rstrip()
            depth = max(depth + code.count("{") - code.count("}"), 0)
            is_end = code.endswith((";", "}")) or "*/" in line or ".target" in code
            settled = place + 1 if is_end else settled
        else:
            lines[place] = ""
    return "\n".join(lines)


def _leads(text: str) -> Iterator[str]:
    """What stands before the landmarks near the start, and before each PTX module."""
    starts = [found.start() for found in _LANDMARK.finditer(text, 0, _HEAD)]
    for opening in (r"\.version \d+\.\d+[ \t]*$", 'target triple = "'):
        starts += (found.start() for found in re.finditer(opening, text, re.M))
    for start in starts:
        yield text[max(start - _LONGEST_PREFIX, 0) : start].rpartition("\n")[2]


def _is_prefix(lead: str) -> bool:
    """The readers cope with grep's themselves, and know by them that lines are missing."""
    is_plausible = lead.strip() and len(lead) < _LONGEST_PREFIX and not is_grep_prefix(lead)
    return bool(is_plausible) and not _COMMENT_OR_STRING.search(lead)


def _pattern_of(prefix: str) -> re.Pattern[str]:
    """Its numbers may change from line to line, and with them its padding."""
    varying = {"number": rf"\s*+(?:{_NUMBER}\b|\d++)", "space": r"\s++"}
    parts = (
        varying[part.lastgroup] if part.lastgroup else re.escape(part[0])
        for part in _PREFIX_PART.finditer(prefix.strip())
    )
    padding = len(prefix) - len(prefix.rstrip())
    return re.compile(rf"\s*+{''.join(parts)}\s{{0,{padding}}}")
