"""Where code stops the build itself, with `#error` or a `static_assert` that is sure to fail."""

import re
from collections.abc import Iterator

from ptxq.model.span import Span
from ptxq.model.vendors import Vendor
from ptxq.scan.liveness import NEVER, Liveness, undecided
from ptxq.scan.masks import vendor_mask
from ptxq.scan.readers.c.macros import OPEN, where_holds
from ptxq.scan.readers.c.outline import Outline
from ptxq.scan.readers.c.program import Program
from ptxq.syntax.c.arguments import arguments_at
from ptxq.syntax.c.lexer import WORD

KEYWORDS = ("static_assert", "_Static_assert")

_MAY_FAIL = re.compile(
    r'tatic_assert\s*+\(\s*+(?:false\b|0\b|!\s*+"|[^;]{0,200}?__(?:CUDA|AMDGCN))'
)
_PLAINLY_FALSE = re.compile(r"[\s(]*+(?:false|0|!\s*+1)[\s)]*+(?:&&[\s1]++)?")
_OPENING = re.compile(r"\w++\s*+\(")
_LITERAL = re.compile(r"\d\w*|true|false")
_UNDECIDED = undecided("an assertion")


def as_error(guard: Liveness) -> Liveness:
    """One that only checks the build's own settings is none of a target's business."""
    doubted = guard.possible & ~guard.sure
    vendors = (vendor_mask(each.arch) for each in Vendor)
    tells_apart = sum(mask for mask in vendors if mask & ~guard.possible)
    possible = (guard.sure | doubted & tells_apart) & vendor_mask(None)
    return Liveness(guard.sure & possible, possible, guard.doubt)


def may_fail_in(file: Outline) -> bool:
    """A quick test, for a file that nothing else makes worth reading."""
    return not file.words.isdisjoint(KEYWORDS) and bool(_MAY_FAIL.search(file.lexed.code))


def where_false(program: Program, offset: int) -> Liveness:
    """Of the assertion at an offset. It is worked out if it is `false`, or tells targets apart."""
    code, context = program.source.code, program.context
    opening = _OPENING.match(code, offset)
    if not (arguments := opening and arguments_at(code, opening.end() - 1)):
        return NEVER
    condition = arguments[0].of(code).replace('"', "1")  # all that is left of a string
    origin = program.place_of(Span(offset, offset)).start
    if any(context.states(name, origin) is OPEN for name in _names(condition)):
        return NEVER
    holds = where_holds(
        condition, lambda name: context.states(name, origin), lambda _: _UNDECIDED, _UNDECIDED.doubt
    )
    if not (holds.possible & vendor_mask(None) or _PLAINLY_FALSE.fullmatch(condition)):
        return NEVER
    return Liveness(~holds.possible, ~holds.possible)


def _names(condition: str) -> Iterator[str]:
    return (word for word in WORD.findall(condition) if not _LITERAL.fullmatch(word))
