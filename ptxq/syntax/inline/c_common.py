"""Reads the usual `asm` statement of C without making tokens, which takes a fifth of the time.

That is one with only literals for its text, and no comments among its operands. The node is the
same as the full parser's.
"""

import re
from functools import lru_cache

from ptxq.model.span import Span
from ptxq.syntax.c.tokens import tokens
from ptxq.syntax.inline.c_strings import string_value, with_placeholders
from ptxq.syntax.inline.nodes import Direction, HostOperand, InlineAssembly
from ptxq.syntax.inline.template import Template, joined

_DIRECTIONS: tuple[Direction, ...] = ("out", "in")
_PLAIN = r"""[^()\[\]{}"'/\\#]"""
_NESTED = rf"(?>{_PLAIN}++|/(?![/*])|\(INNER*+\)|\[INNER*+\])"
_EXPRESSION = _NESTED.replace("INNER", _NESTED).replace("INNER", _NESTED).replace("INNER", _PLAIN)
_OPERAND = re.compile(
    rf'[\s,]*+(?P<whole>"(?P<constraint>[=+&\w]++)"\s*+\(\s*+(?P<expression>{_EXPRESSION}++)\))'
)
_HEAD = re.compile(
    r"(?:asm|__asm|__asm__)\b\s*+(?P<qualifier>volatile|__volatile__)?\s*+\("
    r'(?P<literals>(?>\s*+"(?>[^"\\\n]++|\\\S)*+"|\s*+//[^\n\\]*+\n)++)\s*+(?=:)'
)
_COLON = re.compile(r"\s*+:")
_TAIL = re.compile(r'\s*+(?::\s*+(?:"(?P<clobber>\w++)"\s*+)?)?\)')


def common_statement(text: str, start: int) -> InlineAssembly | None:
    """None for any other, and where no statement's keyword stands at `start`."""
    if not (head := _HEAD.match(text, start)):
        return None
    end, operands = head.end(), list[HostOperand]()
    for direction in _DIRECTIONS:
        if colon := _COLON.match(text, end):
            end = colon.end()
            while found := _OPERAND.match(text, end):
                operands.append(_operand(found, direction))
                end = found.end()
    if not (tail := _TAIL.match(text, end)) or "asm" in text[head.end() : end]:
        return None
    return InlineAssembly(
        "c",
        ("volatile",) if head["qualifier"] else (),
        _template(head["literals"], len(operands)).moved(head.start("literals")),
        tuple(operands),
        (tail["clobber"],) if tail["clobber"] else (),
        True,
        Span(start, tail.end()),
    )


def _operand(found: re.Match[str], direction: Direction) -> HostOperand:
    constraint, expression, start = (
        found["constraint"],
        found["expression"],
        found.start("expression"),
    )
    return HostOperand(
        "inout" if "+" in constraint else direction,
        "",
        constraint,
        " ".join(expression.split()),
        Span(start, start + len(expression.rstrip())),
        Span(*found.span("whole")),
    )


@lru_cache(maxsize=1024)
def _template(literals: str, operands: int) -> Template:
    return with_placeholders(joined(map(string_value, tokens(literals))), operands)
