"""Parses the inline assembly of LLVM IR."""

import re
from collections.abc import Iterator, Sequence

from ptxq.model.span import Span
from ptxq.syntax.inline.nodes import HostOperand, InlineAssembly
from ptxq.syntax.inline.template import Template, character, normal_placeholder, verbatim
from ptxq.syntax.nodes import GAP, UNIQUE, operand_key

_KEYWORDS = re.compile(
    r"(?P<module>module\s++)?asm"
    r'(?P<qualifiers>(?>\s++(?:sideeffect|alignstack|inteldialect|unwind))*+)\s*+(?=")'
)
_STRINGS = re.compile(
    r'"(?P<template>[^"]*+)(?P<quote>")?'
    r'(?:\s*+,\s*+"(?P<constraints>[^"]*+)"\s*+(?P<opening>\()?)?'
)
_ESCAPE = re.compile(r"\\([\da-fA-F]{2}|\\)", re.ASCII)
_DOLLAR = re.compile(
    r"\$(?:(?P<escaped>[$(|)])|(?P<index>\d++)|\{(?P<braced>\d*+)(?::(?P<modifier>\w++))?\})"
    r"|%\d++",
    re.ASCII,
)
_ESCAPED = {"$": "$", "(": "{", "|": "|", ")": "}"}
_SPECIAL = {"uid": UNIQUE, "comment": "//"}
_ARGUMENT_MARK = re.compile(r'"[^"\n]*+"|[()\[\]{}<>,]|\basm\b')


def parse(text: str, start: int = 0) -> InlineAssembly | None:
    """The statement whose `asm`, or `module asm`, stands at `start`, if there is one."""
    if not (keywords := _KEYWORDS.match(text, start)):
        return None
    found = parse_arguments(text, keywords.end(), is_module=bool(keywords["module"]))
    assert found
    qualifiers = tuple(keywords["qualifiers"].split())
    return found._replace(qualifiers=qualifiers, span=Span(start, found.span.end))


def parse_arguments(text: str, start: int = 0, is_module: bool = False) -> InlineAssembly | None:
    """What follows the keywords, from the template's quote at `start`."""
    if not (found := _STRINGS.match(text, start)):
        return None
    template = unescaped(verbatim(found["template"], found.start("template")))
    arguments, end = argument_spans(text, found.end()) if found["opening"] else ([], None)
    constraints = verbatim(found["constraints"] or "", found.start("constraints"))
    operands, clobbers = constrained(constraints, arguments, text)
    return InlineAssembly(
        "ir",
        (),
        template if is_module else with_placeholders(template),
        operands,
        clobbers,
        bool(found["quote"] if is_module else end),
        Span(start, end or max([found.end(), *(each.end for each in arguments)])),
    )


def unescaped(literal: Template) -> Template:
    return literal.substitute(_ESCAPE, _unescaped)


def with_placeholders(template: Template) -> Template:
    return template.substitute(_DOLLAR, _decoded)


def constrained(
    constraints: Template, arguments: Sequence[Span], text: str
) -> tuple[tuple[HostOperand, ...], tuple[str, ...]]:
    """The operands and the clobbers of a list such as `=r,r,~{memory}`."""
    operands, clobbers = [], []
    unused: Iterator[Span] = iter(arguments)
    for found in re.finditer(r"[^,\s]+", constraints.text):
        constraint, span = found[0], constraints.source_span(Span(*found.span()))
        if constraint[0] == "~":
            clobbers.append(constraint.strip("~{}"))
            continue
        is_output, is_label = constraint[0] == "=", constraint[0] == "!"
        is_passed = "*" in constraint or not (is_output or is_label)
        argument = (next(unused, None) if is_passed else None) or Span(span.end, span.end)
        operands.append(
            HostOperand(
                "out" if is_output else "label" if is_label else "in",
                "",
                constraint,
                argument.of(text),
                argument,
                span,
            )
        )
    return tuple(operands), tuple(clobbers)


def argument_spans(text: str, start: int) -> tuple[list[Span], int | None]:
    """The arguments that follow a `(`, and the end of their `)` if there is one."""
    spans, depth = [], 0
    for mark in _ARGUMENT_MARK.finditer(text, start):
        if mark[0] == "asm" and _KEYWORDS.match(text, mark.start()):
            break
        if not depth and mark[0] in ",)":
            argument = text[start : mark.start()].rstrip()
            if argument:
                end = start + len(argument)
                spans.append(Span(end - len(argument.lstrip()), end))
            if mark[0] == ")":
                return spans, mark.end()
            start = mark.end()
        else:
            depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
    return spans, None


def _unescaped(found: re.Match[str]) -> str:
    return "\\" if found[1] == "\\" else character(int(found[1], 16))


def _decoded(found: re.Match[str]) -> str:
    if found["escaped"]:
        return _ESCAPED[found["escaped"]]
    if index := found["index"] or found["braced"]:
        return normal_placeholder(found, operand_key(index), found["modifier"] or "")
    # What is left is a special such as `${:uid}`, or a `%0` that would read as a placeholder.
    return _SPECIAL.get(found["modifier"], GAP)
