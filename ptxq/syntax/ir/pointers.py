"""The instructions that take a pointer from AMD's launch intrinsics to a load."""

import re
from collections.abc import Callable

from ptxq.syntax.ir.layout import Layout, layout_of, offset_of

_LONGEST_LEAD = 2500
_LOCAL = rb'(%(?:"[^"\n]*+"|[a-zA-Z0-9_.$-]++))([^\n;!]{0,2000}+)'
_ROOT = rb'(?:\(\) )?@"?+(llvm\.amdgcn\.(?:dispatch|implicitarg)\.ptr)'
_AFTER_TYPE = rb" (?:%s|%s)" % (_LOCAL, _ROOT)
# An instruction's first pointer. Its groups are a local one and its indices, or else a callee.
POINTER = re.compile(rb"[r*)](?:(?<=[*)])|(?<= ptr))" + _AFTER_TYPE)
# The same in address space 4, where a launch pointer stays until it is cast. This is far quicker.
CONSTANT_POINTER = re.compile(rb"\(4\)\*?+" + _AFTER_TYPE)
_COMMENT, _QUOTE = b';"'
_FLAGS = re.compile(rb"(?:(?:inbounds|nuw|nusw|volatile|atomic) )*")
_INDEX = re.compile(rb", i\d+ (\S+?)(?=,|\s*$)")
_VECTOR = re.compile(rb"<([1-9]\d{0,3}) x ")
_NUMBER = re.compile(rb"-?\d{1,18}")

NamedType = Callable[[str], str]  # gives the definition of a named struct


def lead_of(pointer: re.Match[bytes]) -> tuple[bytes, bytes]:
    """Its instruction's result, and its text up to the pointer. Both are empty without a result."""
    text, end = pointer.string, pointer.start(1 if pointer.lastindex == 2 else 3)
    earliest = end - _LONGEST_LEAD if end > _LONGEST_LEAD else 0
    lead = text[text.rfind(b"\n", earliest, end) + 1 or earliest : end]
    before, _, instruction = lead.rpartition(b" = ")
    if not before or _COMMENT in lead:
        return b"", b""
    return before[before.rfind(b'%"' if before[-1] == _QUOTE else b"%") :], instruction


def size_loaded(types: bytes, named_type: NamedType) -> tuple[int, int] | None:
    """The bytes, and the elements of a vector; any other type counts as one."""
    layout = _layout(types, named_type)
    vector = _VECTOR.match(_FLAGS.sub(b"", types, count=1))
    return layout and (layout.size, int(vector[1]) if vector else 1)


def constant_offset(types: bytes, indices: bytes, named_type: NamedType) -> int | None:
    """What a `getelementptr` adds."""
    numbers = _INDEX.findall(indices)
    if not numbers or not all(map(_NUMBER.fullmatch, numbers)):
        return None
    layout = _layout(types, named_type)
    return layout and offset_of(layout, [int(each) for each in numbers])


def _layout(types: bytes, named_type: NamedType) -> Layout | None:
    return layout_of(_FLAGS.sub(b"", types, count=1).decode("latin-1"), named_type)
