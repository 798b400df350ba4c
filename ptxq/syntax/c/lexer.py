"""Separates the code of a C-like file from its comments, strings and directives."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.blanking import spaces
from ptxq.syntax.c.directives import Directive
from ptxq.syntax.c.tokens import SPLICE

WORD = re.compile(r"\w+")

# A quote after a digit separates digits, unless that digit is the 8 of the prefix `u8`.
_NO_CODE = re.compile(
    r"""
      /(?:/(?>[^\n\\]++|\\.?)*+|\*.*?(?:\*/|\Z))
    | "(?:(?<=R")(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)|(?>[^"\\\n]++|\\.)*+"?)
    | '(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'
    | \\[ \t]*+\n(?>\w++(?:\\[ \t]*+\n)?)*+
    """,
    re.X | re.S,
)
_DIRECTIVE = re.compile(r"^[ \t\f\v]*+#[ \t\f\v]*+(\w*)([^\n]*)", re.M)
_PARENTHESIS = re.compile(r"[()]")
_NAME = re.compile(r"\b[^\W\d]\w*")
_NO_WORD = re.compile(r"\W")
_MOST_PIECES = 4096
_CHUNK = 1 << 18


class Lexed(NamedTuple):
    text: str
    code: str  # as long as the text; of a string, only the first quote is left
    directives: list[Directive]


def lex(text: str) -> Lexed:
    directives: list[Directive] = []

    def hide(found: re.Match[str]) -> str:
        start, end = found.span()
        if text[start] == "/":
            return " " * (end - start)
        if text[start] != "\\":
            return ('"' if text[start] == '"' else "0").ljust(end - start)
        # What follows a line splice stays in its place, unless it continues a word.
        rest = SPLICE.sub("", found[0])
        is_joined = start and WORD.match(text, start - 1, start)
        return rest.ljust(end - start) if is_joined else rest.rjust(end - start)

    def take(found: re.Match[str]) -> str:
        word, rest = map(sys.intern, found.groups())  # a large file repeats most of them
        if word in ("include", "define", "error"):
            rest = text[found.start(2) : found.end()]
        directives.append(Directive(word, rest, found.start() + found[0].index("#"), found.end()))
        return spaces(found)

    return Lexed(
        text, _substituted(_DIRECTIVE, take, _substituted(_NO_CODE, hide, text)), directives
    )


def _substituted(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str) -> str:
    """As `pattern.sub`, which would hold all the small pieces of a large file at once."""
    parts: list[str] = []
    pieces: list[str] = []
    end = 0
    for found in pattern.finditer(text):
        pieces += text[end : found.start()], new(found)
        end = found.end()
        if len(pieces) > _MOST_PIECES:
            parts.append("".join(pieces))
            pieces.clear()
    return "".join([*parts, *pieces, text[end:]])


def chunks(code: str) -> Iterator[Span]:
    """Parts that split no word, so that a large file's words need not all be in memory."""
    start = 0
    while start < len(code):
        found = _NO_WORD.search(code, start + _CHUNK)
        end = found.end() if found else len(code)
        yield Span(start, end)
        start = end


def words_of(code: str) -> frozenset[str]:
    """Without the numbers."""
    words: set[str] = set()
    for start, end in chunks(code):
        words.update(_NAME.findall(" ".join(set(code[start:end].split()))))
    return frozenset(words)


def closing_parenthesis(code: str, start: int, limit: int) -> int:
    """The end of the first parentheses after `start`, or the limit."""
    depth = 0
    for found in _PARENTHESIS.finditer(code, start, limit):
        depth += 1 if found[0] == "(" else -1
        if depth <= 0:
            return found.end()
    return limit
