"""How C-like code mentions a name, as far as the text around it shows."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.c.source import Source

LAUNCH_VARIABLES = ("threadIdx", "blockIdx", "blockDim", "gridDim")

_NEAR = 200  # characters around a name that show how it is used
# A cast or a call among a template's arguments does not end them.
_CALL = re.compile(
    r"\s*+(?:\)\s*+(?=\())?(<(?><[^<>;{}]*+>\s*+\(|[^;{}])*?>)?\s*+(?:<<<[^;{}]*?>>>\s*+)?\("
)
_MEMBER = re.compile(r"\s*+\.\s*+(\w+)")
# These two are for reversed text.
_BEFORE = re.compile(r"\s*+(?:etalpmet\s*+(?=::|>-|\.))?(::|>-|\.|[*&>]*+)\s*+(\w*)")
_QUALIFIER = re.compile(r"\s*+(?:etalpmet\s*+)?::\s*+(>(?>[^<>]++|>[^<>]*+<)*+<)?\s*+(\w*+)")
_DECLARED_VARIABLE = re.compile(r"\s*+(?:=(?!=)|[;,)\[{])")
_KEYWORDS = frozenset(
    {"return", "else", "do", "case", "throw", "co_return", "and", "or", "not", "xor", "sizeof"}
)


class Role(Enum):
    CALL = auto()
    REFERENCE = auto()
    MEMBER = auto()  # after `.` or `->`
    FUNCTION_DEFINITION = auto()
    FUNCTION_DECLARATION = auto()
    VARIABLE_DECLARATION = auto()


class Mention(NamedTuple):
    role: Role
    qualifiers: tuple[str, ...]  # `::a::f` has "" and "a"
    span: Span
    parenthesis: int | None = None  # the offset of the `(` of its arguments or parameters
    template_arguments: str = ""  # its own or else its class's, without spaces


class MemberAccess(NamedTuple):
    member: str
    span: Span


def mention_at(source: Source, start: int, name: str) -> Mention:
    code, end = source.code, start + len(name)
    before = code[max(start - _NEAR, 0) : start][::-1]
    qualifiers: list[str] = []
    position, of_class = 0, ""
    while found := _QUALIFIER.match(before, position):
        of_class = of_class or (found[1] or "")[::-1]
        word = found[2][::-1]
        qualifiers.insert(0, "" if word in _KEYWORDS else word)
        position = found.start(2) if word in _KEYWORDS else found.end()
    sign, word = _sign_and_word(before, position)
    call = _CALL.match(code, end, end + 2 * _NEAR)
    if call and call[0].lstrip().startswith(")") and not before[position:].lstrip().startswith("("):
        call = None  # only `(name)(...)` is a call
    scope = source.scopes.at(start)
    follows_type = not sign and bool(word) and word not in _KEYWORDS and not word[0].isdigit()
    if sign in (".", "->"):
        role = Role.MEMBER
    elif start == scope.name_start:
        role = Role.FUNCTION_DEFINITION
    elif not call:
        is_declared = follows_type and _DECLARED_VARIABLE.match(code, end, end + _NEAR)
        role = Role.VARIABLE_DECLARATION if is_declared and word != "using" else Role.REFERENCE
    elif scope.function:
        # There, a word in capitals is more likely a macro than a type.
        role = Role.FUNCTION_DECLARATION if follows_type and not word.isupper() else Role.CALL
    else:
        # `float *min(...)` and `a * min(...)` differ only in where they stand.
        role = Role.FUNCTION_DECLARATION if follows_type or (sign and word) else Role.CALL
    arguments = "".join(((call and call[1]) or of_class).split())
    parenthesis = call.end() - 1 if call else None
    return Mention(role, tuple(qualifiers), Span(start, end), parenthesis, arguments)


def member_access_at(source: Source, start: int, variable: str) -> MemberAccess | None:
    """`variable.member`, where the variable is no member itself."""
    found = _MEMBER.match(source.code, start + len(variable))
    before = source.code[max(start - _NEAR, 0) : start].rstrip()
    if not found or before.endswith((".", "->")):
        return None
    return MemberAccess(found[1], Span(start, found.end()))


def _sign_and_word(before: str, position: int) -> tuple[str, str]:
    """The punctuation before a name, and the word before that, from the reversed text."""
    found = _BEFORE.match(before, position)
    return (found[1][::-1], found[2][::-1]) if found else ("", "")
