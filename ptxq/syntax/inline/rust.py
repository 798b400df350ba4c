"""Parses Rust's `asm!`, `global_asm!` and `naked_asm!`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from ptxq.model.span import Span
from ptxq.syntax.cursor import Token
from ptxq.syntax.inline.nodes import Direction, HostOperand, InlineAssembly
from ptxq.syntax.inline.template import (
    Template,
    character,
    joined,
    normal_placeholder,
    standing_for,
    verbatim,
)
from ptxq.syntax.nodes import GAP, operand_key
from ptxq.syntax.rust.lexer import comment_end

KEYWORDS = frozenset({"asm", "global_asm", "naked_asm"})

_TOKEN = re.compile(
    r"""//[^\n]*+|(?P<comment>/\*)
    | (?P<raw>[bc]?r(?P<fence>\#{0,255})".*?(?:"(?P=fence)|\Z))
    | (?P<string>[bc]?"(?>[^"\\]++|\\.)*+"?)
    | (?P<character>b?'(?:\\.[^'\n]{0,8}|[^'\\\n])')
    | (?P<name>\w++) | (?P<mark>=>|==|\S)""",
    re.VERBOSE | re.DOTALL,
)
_RAW = re.compile(r'\w+(#*)"(.*?)(?:"\1)?', re.DOTALL)
_PLAIN = re.compile(r'\w?"((?>[^"\\]++|\\.)*+)', re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:\r?\n\s*+|x(?P<byte>[\da-fA-F]{2})|u\{(?P<code>[\da-fA-F][\da-fA-F_]*+)\}|(?P<simple>.))",
    re.ASCII,
)
_SIMPLE = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<key>\w*+)\s*+(?::(?P<modifier>\w*+))?\}|%\d++", re.ASCII)
_DIRECTIONS: dict[str, Direction] = {
    "in": "in", "out": "out", "lateout": "out", "inout": "inout", "inlateout": "inout",
    "const": "const", "sym": "sym", "label": "label",
}  # fmt: skip
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


def parse(text: str, start: int = 0) -> InlineAssembly | None:
    """The macro call whose name stands at `start`, if there is one."""
    source = _tokens(text, start)
    head = [token for _, token in zip(range(3), source, strict=False)]
    words = [token.text for token in head]
    if len(words) < 3 or words[0] not in KEYWORDS or words[1] != "!" or words[2] not in _OPENING:
        return None
    arguments, end, is_closed = _arguments(source, head[2].span.end)
    lines: list[Template] = []
    operands: list[HostOperand] = []
    options: list[str] = []
    clobbers: list[str] = []
    for argument in arguments:
        if argument[0].text == "options":
            options += [token.text for token in argument[1:] if token.kind == "name"]
        elif argument[0].text == "clobber_abi":
            clobbers += [_value(token).text for token in argument if token.kind == "string"]
        elif operand := _operand(argument, text):
            operands.append(operand)
        elif operands:
            span = _span(argument)
            operands.append(HostOperand("in", "", GAP, span.of(text), span, span))
        else:
            place = argument[0].span.start
            lines += [standing_for("\n", Span(place, place)), _line(argument)]
    template = joined(lines[1:])
    return InlineAssembly(
        "rust",
        tuple(options),
        template if "raw" in options else _with_placeholders(template),
        tuple(operands),
        tuple(clobbers),
        is_closed,
        Span(head[0].span.start, end),
    )


def _tokens(text: str, position: int) -> Iterator[Token]:
    while found := _TOKEN.search(text, position):
        position = found.end()
        if found["comment"]:
            position = comment_end(text, found.start())
            if position == len(text):  # so that the statement's span shows how far it was read
                yield Token("comment", "", Span(found.start(), position))
        elif found.lastgroup:
            yield Token(found.lastgroup, found[0], Span(*found.span()))


def _arguments(source: Iterable[Token], end: int) -> tuple[list[list[Token]], int, bool]:
    """The tokens between commas, where they end, and whether a bracket closes them."""
    arguments: list[list[Token]] = [[]]
    depth, previous = 0, ""
    for token in source:
        if (token.text == "!" and previous in KEYWORDS) or (token.text == ";" and not depth):
            break
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        end, previous = token.span.end, token.text
        if depth < 0:
            break
        if token.text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return list(filter(None, arguments)), end, depth < 0


def _line(argument: Sequence[Token]) -> Template:
    """A literal, or a `concat!` of them. Whatever else stands there is a gap."""
    parts: list[Template] = []
    unknown: list[Token] = []
    depth = 0
    for token in argument:
        if depth or (token.text in _OPENING and unknown):
            unknown.append(token)
            depth += (token.text in _OPENING) - (token.text in _CLOSING)
        elif token.text == "!" and unknown and unknown[-1].text == "concat":
            unknown.clear()
        elif token.kind in ("string", "raw") or token.text in (",", *_OPENING, *_CLOSING):
            if unknown:
                parts.append(_unknown(unknown))
                unknown.clear()
            if token.kind != "mark":
                parts.append(_value(token))
        else:
            unknown.append(token)
    return joined([*parts, _unknown(unknown)] if unknown else parts)


def _unknown(run: Sequence[Token]) -> Template:
    is_number = len(run) == 1 and run[0].text.isdigit()
    return standing_for(run[0].text if is_number else GAP, _span(run))


def _value(token: Token) -> Template:
    literal = verbatim(token.text, token.span.start)
    if token.kind == "raw" and (raw := _RAW.fullmatch(token.text)):
        return literal.part(*raw.span(2))
    plain = _PLAIN.match(token.text)
    return literal.part(*plain.span(1)).substitute(_ESCAPE, _unescaped) if plain else literal


def _unescaped(found: re.Match[str]) -> str:
    if digits := found["byte"] or found["code"]:
        return character(int(digits.replace("_", ""), 16))
    return _SIMPLE.get(found["simple"], found["simple"] or "")


def _with_placeholders(template: Template) -> Template:
    implicit = count()

    def decoded(found: re.Match[str]) -> str:
        if found["key"] is None:
            # A `%0` would read as a placeholder.
            return GAP if found[0][0] == "%" else found[0][0]
        key = operand_key(found["key"]) if found["key"] else next(implicit)
        return normal_placeholder(found, key, found["modifier"] or "")

    return template.substitute(_BRACES, decoded)


def _operand(argument: Sequence[Token], text: str) -> HostOperand | None:
    is_named = len(argument) > 2 and argument[1].text == "="
    keyword, *rest = argument[2 if is_named else 0 :]
    if keyword.text not in _DIRECTIONS:
        return None
    direction, constraint = _DIRECTIONS[keyword.text], ""
    words = [token.text for token in rest]
    if direction in ("in", "out", "inout") and ")" in words:
        closing = words.index(")")
        constraint = "".join(words[1:closing])
        rest, words = rest[closing + 1 :], words[closing + 1 :]
    arrow = words.index("=>") if direction == "inout" and "=>" in words[:-1] else len(words)
    whole = _span(argument)
    expression = _span(rest[:arrow]) if arrow else Span(whole.end, whole.end)
    output = _span(rest[arrow + 1 :]) if rest[arrow + 1 :] else None
    name = argument[0].text if is_named else ""
    found = HostOperand(direction, name, constraint, expression.of(text), expression, whole)
    return found._replace(output=output.of(text), output_span=output) if output else found


def _span(run: Sequence[Token]) -> Span:
    return Span(run[0].span.start, run[-1].span.end)
