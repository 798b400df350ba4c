"""Where code gives a name a plain type: a variable, a parameter, a function or an alias."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.c.heads import Scope
from ptxq.syntax.c.integer_types import bare_type, is_wide_type

_NEAR = 200
_FARTHEST_LOCAL = 20_000
# For reversed text: the signs of a pointer or a reference, and the words before them.
_TYPE_BEFORE = re.compile(r"([\s*&]*+)((?>[\w`]++(?:\s*+::)?\s*+)++)(?:$|[;{}(,:<>)\]])")
_AFTER = re.compile(r"\s*+(?:=(?!=)(?P<value>[^;]{1,1000});|(?P<parameter>[,)>=])|[;\[{(:])")
_NO_TYPE = re.compile(r"\b(?:return|else|case|goto|do|new|sizeof|namespace)\b|^\s*\d|::\s*$")
_TYPEDEF = re.compile(r"\s*typedef\b")
_BRACE = re.compile(r"[{}]")


class TypedName(NamedTuple):
    span: Span
    meaning: Span | None  # its type; for `auto`, its value
    is_parameter: bool  # it ends as only they do


def typed_name_at(code: str, name: Span) -> TypedName | None:
    before = _TYPE_BEFORE.match(code[max(name.start - _NEAR, 0) : name.start][::-1])
    if not before or not (after := _AFTER.match(code, name.end)):
        return None
    type_ = Span(name.start - before.end(2), name.start - before.start(2))
    bare = bare_type(type_.of(code))
    # `a & mask` and `T &mask` look alike.
    if _NO_TYPE.search(type_.of(code)) or (before[1].strip() and _is_operand(bare, after)):
        return None
    meaning: Span | None = type_
    if bare in ("auto", "using"):
        meaning = Span(*after.span("value")) if after["value"] else None
    elif typedef := _TYPEDEF.match(code, *type_):
        meaning = Span(typedef.end(), type_.end)
    return TypedName(name, meaning, bool(after["parameter"]))


def locals_named(name: str, code: str, function: Scope, offset: int) -> Iterator[TypedName]:
    """The parameters and variables that are in scope at an offset."""
    if not function.function:
        return
    near = Span(max(function.body, offset - _FARTHEST_LOCAL), offset)
    for start, end in Span(function.head, min(function.body, offset)), near:
        while (found := code.find(name, start, end)) >= 0:
            start = found + len(name)
            is_word = not (code[found - 1 : found].isalnum() or code[found - 1 : found] == "_")
            typed = typed_name_at(code, Span(found, start)) if is_word else None
            if typed and (found < function.body or _is_still_open(code, found, offset)):
                yield typed


def _is_operand(bare: str, after: re.Match[str]) -> bool:
    return bare != "auto" and is_wide_type(bare) is None and not after["value"]


def _is_still_open(code: str, start: int, end: int) -> bool:
    """Whether the block around `start` reaches to `end`."""
    depth = 0
    for brace in _BRACE.finditer(code, start, end):
        if (depth := depth + (1 if brace[0] == "{" else -1)) < 0:
            return False
    return True
