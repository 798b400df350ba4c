"""The arguments of a call in IR, with their types and constant values."""

import re

from ptxq.model.span import Span
from ptxq.syntax.call_nodes import Argument, Call, call_of
from ptxq.syntax.inline.ir import argument_spans

_IR_TYPE = re.compile(
    r"<\d+ x [^<>]++>|\{[^{}]*+\}|\bptr\b(?: addrspace\(\d+\))?"
    r"|\b(?:i\d+|half|bfloat|float|double|void|metadata|token)\b(?: addrspace\(\d+\))?\**+"
)
_ATTRIBUTE_LIST = re.compile(r"\b(?!addrspace)\w++\([^()]*+\)")
_INTEGER = re.compile(r"-?\d{1,40}")
_HEXADECIMAL = re.compile(r"u?0x[\da-fA-F]{1,32}")
_TRUTHS = {"true": 1, "false": 0}


def ir_call_at(text: str, name: str, parenthesis: int) -> Call:
    spans, end = argument_spans(text, parenthesis + 1)
    arguments = [_ir_argument(span.of(text), span) for span in spans]
    return call_of("ir", name, arguments, is_closed=end is not None)


def leading_type(text: str) -> str:
    """The first IR type in a text, such as `i32` in `noundef i32 %x`."""
    found = _IR_TYPE.search(_ATTRIBUTE_LIST.sub("", text))
    return found[0] if found else ""


def _ir_argument(text: str, span: Span) -> Argument:
    typed = _IR_TYPE.match(text)
    last = text.split()[-1]
    value = _TRUTHS.get(last)
    if _INTEGER.fullmatch(last):
        value = int(last)
    elif _HEXADECIMAL.fullmatch(last) and (last[0] == "u" or not typed):
        value = int(last.removeprefix("u"), 16)  # with a type, a plain 0x starts a float
    elif last == "zeroinitializer" and text[0] == "i":
        value = 0
    is_variable = last[0] == "%" or last in ("poison", "undef")
    return Argument(text, span, value, is_variable, typed[0] if typed else "")
