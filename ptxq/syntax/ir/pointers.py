"""The instructions that take a pointer from AMD's launch intrinsics to a load."""

import re
from collections.abc import Callable

from ptxq.syntax.ir.layout import Layout, layout_of, offset_of

_LONGEST_LEAD = 2500
_CALL = rb"(?:call|tail call|notail call|musttail call) [^@\n]{0,300}+"
_ROOT = rb'@"?(?P<callee>llvm\.amdgcn\.(?:dispatch|implicitarg)\.ptr)'
# Up to the first `%` after a pointer's type. An earlier one starts the name of a struct.
_TYPES = rb"(?>[^\n;%]{1,2000}+|%(?<![*)] %)(?<! ptr %)){1,20}+(?<=[r*)] )"
_OPERANDS = rb'(?P<pointer>%(?:"[^"\n]*+"|[a-zA-Z0-9_.$-]++))(?P<indices>[^\n;!]{0,2000}+)'
STEP = re.compile(
    rb"= (?:%s%s|(?:getelementptr|load|bitcast|addrspacecast) (?:%s%s)?)"
    % (_CALL, _ROOT, _TYPES, _OPERANDS)
)
# A launch pointer stays in this address space until it is cast, and the search for that is far
# quicker. It has the groups of `STEP`, but matches in other instructions too.
CONSTANT_SPACE = b"addrspace(4)"
STEP_IN_CONSTANT_SPACE = re.compile(rb"\(4\)\*?+[ ()]*+(?:%s|%s)" % (_ROOT, _OPERANDS))
_COMMENT, _QUOTE = b';"'
_FLAGS = re.compile(rb"(?:(?:inbounds|nuw|nusw|volatile|atomic) )*")
_INDEX = re.compile(rb", i\d+ (\S+?)(?=,|\s*$)")
_VECTOR = re.compile(rb"<([1-9]\d{0,3}) x ")
_NUMBER = re.compile(rb"-?\d{1,18}")

NamedType = Callable[[str], str]  # gives the definition of a named struct


def lead_of(step: re.Match[bytes]) -> tuple[bytes, bytes]:
    """Its result, and its instruction up to the pointer. Both are empty where it has no result."""
    text, end = step.string, step.start("pointer") if step["pointer"] else step.end()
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
