"""The instructions that take a pointer from AMD's launch intrinsics to a load."""

import re
from collections.abc import Callable
from functools import lru_cache

from ptxq.model.span import Span
from ptxq.syntax.ir.layout import Layout, layout_of, offset_of

_LONGEST_NAME = 200
_NAME = rb'%(?:"[^"\n]*+"|[a-zA-Z0-9_.$-]++)'
_CALL = rb"(?:call|tail call|notail call|musttail call) [^@\n]{0,300}+"
_ROOT = rb'%s@"?(llvm\.amdgcn\.(?:dispatch|implicitarg)\.ptr)' % _CALL
# Up to the first `%` after a pointer's type. An earlier one starts the name of a struct.
_TYPES = rb"(?>[^\n;%]{1,2000}+|%(?<![*)] %)(?<! ptr %)){1,20}+(?<=[r*)] )"
_OPERANDS = rb"(%s)(%s)([^\n;!]{0,2000}+)" % (_TYPES, _NAME)
# Its groups are a callee, or else an operation, its types, its local pointer and its indices.
STEP = re.compile(
    rb"= (?:%s|(getelementptr|load|bitcast|addrspacecast) (?:%s)?)" % (_ROOT, _OPERANDS)
)
_OPERATION, _POINTER = 2, 4
_FLAGS = re.compile(rb"(?:(?:inbounds|nuw|nusw|volatile|atomic) )*")
_INDEX = re.compile(rb", i\d+ (\S+?)(?=,|\s*$)")
_VECTOR = re.compile(rb"<([1-9]\d{0,3}) x ")
_NUMBER = re.compile(rb"-?\d{1,18}")

NamedType = Callable[[str], str]  # gives the definition of a named struct


def result_of(step: re.Match[bytes]) -> bytes:
    text, end = step.string, step.start() - 1
    opening = b'%"' if text[end - 1 : end] == b'"' else b"%"
    start = text.rfind(opening, max(end - _LONGEST_NAME, 0), end)
    return text[start:end] if start >= 0 else b""


def span_of(step: re.Match[bytes]) -> Span:
    """From the operation to the end of its pointer operand."""
    return Span(step.start(_OPERATION), step.end(_POINTER))


def is_in_comment(step: re.Match[bytes]) -> bool:
    text, start = step.string, step.start()
    comment = text.rfind(b";", max(start - 300, 0), start)
    return comment >= 0 and text.find(b"\n", comment, start) < 0


def size_loaded(types: bytes, named_type: NamedType) -> tuple[int, int] | None:
    """The bytes, and the elements of a vector; any other type counts as one."""
    return _loaded(types, named_type) if b"%" in types else _loaded_without_names(types, str)


def constant_offset(types: bytes, indices: bytes, named_type: NamedType) -> int | None:
    """What a `getelementptr` adds."""
    if b"%" in types:
        return _offset(types, indices, named_type)
    return _offset_without_names(types, indices, str)


def _loaded(types: bytes, named_type: NamedType) -> tuple[int, int] | None:
    layout = _layout(types, named_type)
    vector = _VECTOR.match(_FLAGS.sub(b"", types, count=1))
    return layout and (layout.size, int(vector[1]) if vector else 1)


def _offset(types: bytes, indices: bytes, named_type: NamedType) -> int | None:
    numbers = _INDEX.findall(indices)
    if not numbers or not all(map(_NUMBER.fullmatch, numbers)):
        return None
    layout = _layout(types, named_type)
    return layout and offset_of(layout, [int(each) for each in numbers])


def _layout(types: bytes, named_type: NamedType) -> Layout | None:
    return layout_of(_FLAGS.sub(b"", types, count=1).decode("latin-1"), named_type)


_loaded_without_names = lru_cache(maxsize=256)(_loaded)
_offset_without_names = lru_cache(maxsize=1024)(_offset)
