"""Parses MLIR's `llvm.inline_asm` and `nvvm.inline_ptx`."""

import re

from ptxq.model.span import Span
from ptxq.syntax.inline import ir
from ptxq.syntax.inline.nodes import Direction, HostOperand, InlineAssembly
from ptxq.syntax.inline.template import Template, character, normal_placeholder, verbatim
from ptxq.syntax.nodes import operand_key

_STRING = r'(?>[^"\\\n]++|\\.)*+'
_VALUE = r"%[\w.$#-]++"
_VALUES = rf"(?:{_VALUE}(?>\s*+,\s*+{_VALUE})*+)"
_LLVM = re.compile(
    r"llvm\.inline_asm(?P<qualifiers>(?>\s++(?:has_side_effects|is_align_stack"
    r"|asm_dialect\s*+=\s*+\w++|tail_call_kind\s*+=\s*+<?\w++>?"
    r"|operand_attrs\s*+=\s*+\[[^\[\]]*+\]))*+)"
    rf'\s*+(?:\{{[^{{}}]*+\}}\s*+)?"(?P<template>{_STRING})(?P<quote>")?'
    rf'(?:\s*+,\s*+"(?P<constraints>{_STRING})"(?:\s*+(?P<values>{_VALUES}))?)?'
)
_NVVM = re.compile(rf'nvvm\.inline_ptx\s*+"(?P<template>{_STRING})(?P<quote>")?')
_GROUP = re.compile(rf"\s*+(?P<kind>r[ow])?\s*+\(\s*+(?P<values>{_VALUES})(?>[^()]|\([^()]*\))*+\)")
_TYPE = r"!?[\w.]++(?:<[^<>]*+>)?"
_TAIL = re.compile(
    rf"(?:\s*+,\s*+predicate\s*+=\s*+(?P<values>{_VALUE}))?"
    rf"(?:\s*+->\s*+(?P<results>{_TYPE}(?>\s*+,\s*+{_TYPE})*+))?"
)
_DIRECTIONS: dict[str, Direction] = {"rw": "inout", "w": "out", "r": "in"}
# The generic form keeps the template in an attribute.
_ATTRIBUTE = re.compile(
    rf'(?P<name>asm_string|ptxCode)\s*+=\s*+"(?P<template>{_STRING})(?P<quote>")?'
    rf'(?:\s*+,\s*+constraints\s*+=\s*+"(?P<constraints>{_STRING})")?'
)
_ESCAPE = re.compile(r"\\([\da-fA-F]{2}|.)", re.ASCII)
_NVVM_PLACEHOLDER = re.compile(r"\{\$(?P<name>(?:rw|r|w)\d++)\}|[$%](?P<index>\d++)", re.ASCII)


def parse(text: str, start: int = 0) -> InlineAssembly | None:
    """The operation whose name stands at `start`, or its `asm_string` or `ptxCode` attribute."""
    if found := _NVVM.match(text, start):
        return _nvvm(found)
    if found := _LLVM.match(text, start):
        return _llvm(found, found["qualifiers"], _values(found))
    if found := _ATTRIBUTE.match(text, start):
        return _nvvm(found) if found["name"] == "ptxCode" else _llvm(found, "", [])
    return None


def _llvm(found: re.Match[str], qualifiers: str, values: list[Span]) -> InlineAssembly:
    operands, clobbers = ir.constrained(_string(found, "constraints"), values, found.string)
    return InlineAssembly(
        "mlir",
        tuple(re.findall(r"has_side_effects|is_align_stack", qualifiers)),
        ir.with_placeholders(_string(found, "template")),
        operands,
        clobbers,
        found["constraints"] is not None,
        Span(*found.span()),
    )


def _nvvm(found: re.Match[str]) -> InlineAssembly:
    """Its operands are named as in `{$rw0}`, and are in the order of its lowering."""
    text, end = found.string, found.end()
    groups: dict[str, list[Span]] = {"rw": [], "w": [], "r": []}
    while group := _GROUP.match(text, end):
        groups["rw" if group["kind"] == "rw" else "r"] += _values(group)
        end = group.end()
    if tail := _TAIL.match(text, end):
        groups["r"] += _values(tail)
        end = tail.end()
        groups["w"] = [Span(end, end) for _ in re.findall(_TYPE, tail["results"] or "")]
    operands = [
        HostOperand(_DIRECTIONS[kind], f"{kind}{number}", "", span.of(text), span, span)
        for kind, spans in groups.items()
        for number, span in enumerate(spans)
    ]
    template = _string(found, "template").substitute(
        _NVVM_PLACEHOLDER,
        lambda each: normal_placeholder(each, operand_key(each["name"] or each["index"])),
    )
    span = Span(found.start(), end)
    return InlineAssembly("mlir", (), template, tuple(operands), (), bool(found["quote"]), span)


def _values(found: re.Match[str]) -> list[Span]:
    if not found["values"]:
        return []
    values = re.compile(_VALUE).finditer(found.string, *found.span("values"))
    return [Span(*each.span()) for each in values]


def _string(found: re.Match[str], group: str) -> Template:
    return verbatim(found[group] or "", found.start(group)).substitute(_ESCAPE, _unescaped)


def _unescaped(found: re.Match[str]) -> str:
    if len(found[1]) == 2:
        return character(int(found[1], 16))
    return {"n": "\n", "t": "\t"}.get(found[1], found[1])
