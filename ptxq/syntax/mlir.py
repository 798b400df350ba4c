"""The operations of MLIR, the functions that they call, and their inline assembly."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.inline import mlir as inline
from ptxq.syntax.inline.nodes import InlineAssembly

_TOKEN = re.compile(r'//[^\n]*|@?"(?P<string>(?>[^"\\\n]++|\\.)*+)"?|[#!%^@]?(?P<word>[\w.$]+)')
_OPERANDS = re.compile(r"\s*+\(")
_ATTRIBUTE_VALUE = re.compile(r"[ \t]*+=")
_BEFORE_ASSEMBLY = ("llvm.inline_asm", "nvvm.inline_ptx", "asm_string", "ptxCode")
_BEFORE_INTRINSIC = ("llvm.call_intrinsic", "intrin")
_BEFORE_CALLEE = ("llvm.call", "func.call", "call", "callee")


class Operation(NamedTuple):
    name: str
    span: Span


class Call(NamedTuple):
    callee: str
    span: Span


def nodes(text: str, operations: Container[str]) -> Iterator[Operation | Call | InlineAssembly]:
    """In order. Only its dialect tells an operation from another word, so the caller lists them."""
    previous = ""
    for token in _TOKEN.finditer(text):
        if not (group := token.lastgroup):
            continue
        word, name = token[0], token[group]
        if previous in _BEFORE_INTRINSIC or (word[0] == "@" and previous in _BEFORE_CALLEE):
            yield Call(name, Span(*token.span(group)))
        elif name in operations and _is_operation(token):
            yield Operation(name, Span(*token.span(group)))
        if word in _BEFORE_ASSEMBLY and (assembly := inline.parse(text, token.start())):
            yield assembly
        previous = word


def _is_operation(token: re.Match[str]) -> bool:
    if token[0][0] == '"':  # the generic form
        return bool(_OPERANDS.match(token.string, token.end()))
    return token[0] == token["word"] and not _ATTRIBUTE_VALUE.match(token.string, token.end())
