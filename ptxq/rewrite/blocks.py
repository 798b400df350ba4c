"""Whether a variable that is declared before one statement can serve the later ones."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ptxq.model.span import Span
from ptxq.rewrite.finding import Found
from ptxq.syntax.c.heads import Scope

_LONGEST_HEAD = 400
# Of a lambda, which a macro may start, or of a local class.
_FUNCTION_HEAD = re.compile(
    r"(?:\]|LAMBDA\b|\b(?:struct|class)\b)\s*+(?>__\w+__\s*+)*+(?:<[^{};()]*>\s*+)?"
    r"(?:\([^{};]*\))?[\w\s:<>*&-]*+$"
)
_JUMP_TARGET = re.compile(r"\b(?:case|default|goto)\b")
_WAY_OUT = re.compile(
    r"\b(?:return|goto|break|continue|case|default)\b|\b(?!(?:_*asm_*|_*volatile_*|if|for|while"
    r"|constexpr|sizeof|int|unsigned|u?int\d+_t|\w+_cast)\b)\w++\s*+(?:<[^;()]*>\s*+)?\("
)


def starts_statement(found: Found) -> bool:
    """As against the body of an `if` with no braces, or a place in a macro."""
    if found.passage.use or not isinstance(found.owner, Scope):
        return False
    code, start = found.source.code, found.span.start
    while start and code[start - 1].isspace():
        start -= 1
    return code[start - 1 : start] in (";", "{", "}") and found.has_semicolon


def can_declare_for(first: Found, others: Sequence[Found]) -> bool:
    if not starts_statement(first):
        return False
    source, start = first.source, first.span.start
    braces, arms = source.braces_around(start), source.conditionals.around(start)
    for other in others:
        own = source.braces_around(other.place.start)
        if own[: len(braces)] != braces:
            return False
        if source.conditionals.around(other.place.start)[: len(arms)] != arms:
            return False
        heads = (source.code[max(at - _LONGEST_HEAD, 0) : at] for at in own[len(braces) :])
        if any(map(_FUNCTION_HEAD.search, heads)):
            return False
    return True


def may_be_jumped_over(first: Found) -> bool:
    """C++ forbids that to a declaration with a value."""
    assert isinstance(first.owner, Scope)
    return _has_jumps(first.source.code, first.owner.body, first.owner.end)


@lru_cache(maxsize=1)
def _has_jumps(code: str, start: int, end: int) -> bool:
    return bool(_JUMP_TARGET.search(code, start, min(end, len(code))))


def run_together(first: Found, last: Found) -> bool:
    """Whether the last always follows the first, with no call in between or in either."""
    return _is_straight(first, last, Span(first.span.start, last.span.end))


def follows(first: Found, second: Found) -> bool:
    """The same, but their operands may have calls."""
    return _is_straight(first, second, Span(first.span.end, second.span.start))


def _is_straight(first: Found, last: Found, code: Span) -> bool:
    source, starts = first.source, (first.place.start, last.place.start)
    if not (starts_statement(first) and starts_statement(last)):
        return False
    places = {(source.braces_around(at), source.conditionals.around(at)) for at in starts}
    return len(places) == 1 and not _WAY_OUT.search(source.code, *code)
