"""Decodes C's string literals, and the `%` sequences of an `asm` template."""

import re

from ptxq.syntax.c.tokens import SPLICE, Token
from ptxq.syntax.inline.template import (
    Template,
    character,
    normal_placeholder,
    standing_for,
    verbatim,
)
from ptxq.syntax.nodes import GAP, UNIQUE, operand_key

_RAW = re.compile(r'[^"]*R[^"]*"([^\s()\\]{0,16})\((.*?)(?:\)\1")?', re.DOTALL)
_PLAIN = re.compile(r'[^"]*"((?>[^"\\]++|\\.)*+)', re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:(?P<octal>[0-7]{1,3}|o\{[0-7]++\})"
    r"|(?P<hexadecimal>x[\da-fA-F]++|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[xu]\{[\da-fA-F]++\})"
    r"|N\{[\w -]*+\}|(?P<simple>.))",
    re.DOTALL | re.ASCII,
)
_SIMPLE = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))
_PERCENT = re.compile(
    r"%(?:(?P<register>%\d++)|(?P<escaped>[%{}|])|="
    r"|(?P<modifier>[A-Za-z])?(?:(?P<index>\d++)|\[(?P<name>\w++)\]))",
    re.ASCII,
)


def string_value(token: Token) -> Template:
    if token.is_expanded:
        literal = standing_for(token.text, token.span)
    else:
        literal = verbatim(token.text, token.span.start)
    if raw := _RAW.fullmatch(literal.text):
        return literal.part(*raw.span(2))
    literal = literal.substitute(SPLICE, lambda _: "")
    plain = _PLAIN.match(literal.text)
    return unescaped(literal.part(*plain.span(1))) if plain else literal


def unescaped(literal: Template) -> Template:
    return literal.substitute(_ESCAPE, _unescaped)


def with_placeholders(template: Template, operands: int) -> Template:
    """Undoes `%%` and its like, and gives placeholders their normal spelling."""

    def decoded(found: re.Match[str]) -> str:
        if found["register"]:
            return GAP  # a register called `%0` would read as a placeholder
        if not (found["index"] or found["name"]):
            return found["escaped"] or UNIQUE
        key, modifier = operand_key(found["index"] or found["name"]), found["modifier"] or ""
        # With no such operand, `%p1` can only mean a register.
        if modifier not in ("", "n") and isinstance(key, int) and key >= operands:
            return found[0]
        return normal_placeholder(found, key, modifier)

    return template.substitute(_PERCENT, decoded)


def _unescaped(found: re.Match[str]) -> str:
    if found["octal"]:
        return character(int(found["octal"].strip("o{}"), 8))
    if found["hexadecimal"]:
        return character(int(found["hexadecimal"][1:].strip("{}"), 16))
    return _SIMPLE.get(found["simple"], found["simple"]) if found["simple"] else GAP
