"""What the statements of a function's body come to."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from ptxq.model.span import Span
from ptxq.syntax.c.lexer import WORD, closing_parenthesis

_START = re.compile(r"[^\s;{}`]")
_HEAD = re.compile(r"(?:if|for|while|switch)\b\s*+(?:constexpr\s*+)?(?=\()|(?:else|do)\b")
_END = re.compile(r"[;{}(]")
_DECLARATION = re.compile(
    r"(?!asm\b)(?:[\w:]++(?:<[^;=]*>)?[\s*&]++){1,8}(\w++(?>\s*+(?:,\s*+\w++|\[[^\]]*+\]))*+)"
    r"\s*+(=.*)?",
    re.S,
)
_NOTHING = re.compile(r"return|\(\s*void\s*\)\s*\w+|(?:static_assert|_Pragma)\s*\(.*", re.S)
_CHANGE = re.compile(r"\w\s*\(|\+\+|--")
_CAST = re.compile(r"\b(?:\w+_cast\s*<[^()]*>|sizeof)\s*\(")
_RETURN = re.compile(r"return\b\s*+(.*)", re.S)
_STOP = re.compile(r"trap|assert|abort|unreachable|throw|brkpt", re.I)
_LONGEST_STATEMENT = 1000


class Effect(Enum):
    WORK = auto()
    RESULT = auto()  # it returns a value
    UNSET_RESULT = auto()  # it returns a variable that only other statements can have set
    STOP = auto()


def effects(code: str, body: Span) -> Iterator[tuple[int, Effect]]:
    """The start of each statement that has one. Declarations and plain conditions have none."""
    unset: set[str] = set()
    for span, is_condition in _statements(code, body):
        text = span.of(code)[:_LONGEST_STATEMENT].strip()
        may_change = _CHANGE.search(_CAST.sub("(", text))
        if is_condition:
            yield from [(span.start, Effect.WORK)] if "(" in text[1:] and may_change else ()
        elif _NOTHING.fullmatch(text):
            continue
        elif returned := _RETURN.fullmatch(text):
            yield span.start, Effect.UNSET_RESULT if returned[1] in unset else Effect.RESULT
        elif not may_change and (declared := _DECLARATION.fullmatch(text)):
            unset.update(() if declared[2] else WORD.findall(declared[1]))
        else:
            yield span.start, Effect.STOP if _STOP.search(text) else Effect.WORK


def _statements(code: str, body: Span) -> Iterator[tuple[Span, bool]]:
    """Each, and whether it is the parentheses after `if` or one of its kin."""
    position = body.start
    while first := _START.search(code, position, body.end):
        start = position = first.start()
        if head := _HEAD.match(code, start):
            position = head.end()
            if code.startswith("(", position):
                position = closing_parenthesis(code, position, body.end)
                yield Span(head.end(), position), True
            continue
        while (mark := _END.search(code, position, body.end)) and mark[0] == "(":
            position = closing_parenthesis(code, mark.start(), body.end)
        position = mark.start() if mark else body.end
        yield Span(start, position), False
