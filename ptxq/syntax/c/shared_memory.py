"""Where CUDA, HIP and OpenCL ask for shared memory, and the sizes of their plain types."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.c.arguments import arguments_at
from ptxq.syntax.c.integer_types import bare_type

LAUNCH = re.compile(r"<<\s*+<")  # nvcc also takes the `<< <` that some editors make of it
QUALIFIERS = ("__shared__", "__local", "local")  # CUDA's and HIP's, then OpenCL's
# Each with the place of the dynamic size among its arguments.
SIZED_CALLS = {
    "cudaFuncSetAttribute": 2, "hipFuncSetAttribute": 2, "cuFuncSetAttribute": 2,
    "hipLaunchKernelGGL": 3, "cudaLaunchKernel": 4, "hipLaunchKernel": 4,
    "cudaLaunchCooperativeKernel": 4, "hipLaunchCooperativeKernel": 4,
    "cuLaunchKernel": 7, "hipModuleLaunchKernel": 7,
}  # fmt: skip
SHARED_MEMORY_WORDS = frozenset([*QUALIFIERS[:2], *SIZED_CALLS])

_LONGEST = 1000
_LAUNCH_END = re.compile(r">>\s*+>")
_DYNAMIC_SIZE = re.compile(r"MaxDynamicSharedMemorySize|MAX_DYNAMIC_SHARED_SIZE_BYTES")
_NO_PART_OF_TYPE = re.compile(
    r"\b(?:__align__|alignas|__attribute__)\s*+\((?>[^()]|\((?>[^()]|\([^()]*+\))*+\))*+\)"
    r"|\b(?:__shared__|_*local)\b"
)
_DECLARATOR = re.compile(r"\s*+(\*?)[\s*]*+([A-Za-z_]\w*+)\s*+((?>\[[^\[\]]*+\]\s*+)*+)(?:,|$)")
_TYPE = re.compile(r"(?:[\s:]*+\w++)+?(?:\s*+<.*>[\w:]*+)?(?=[\s*]++\w++\s*+(?:[\[,]|$))", re.S)
_SCALAR_BYTES = {
    r"bool|(?:(?:un)?signed |u)?char|u?int8_t": 1,
    r"(?:(?:un)?signed |u)?short(?: int)?|u?int16_t|(?:__)?half|_Float16|_*(?:nv|hip)_bfloat16": 2,
    r"(?:(?:un)?signed |u)?int|(?:un)?signed|u?int32_t|float": 4,
    r"(?:(?:un)?signed |u)?long(?: ?long)?(?: int)?|u?int64_t|size_t|double": 8,
}
_PLAIN_TYPES = [(re.compile(f"(?:{names})([1-4])?"), size) for names, size in _SCALAR_BYTES.items()]


class SharedArray(NamedTuple):
    name: str
    type: str  # of its elements
    dimensions: tuple[str, ...]


def declaration_at(code: str, qualifier: Span) -> Span | None:
    """Up to its `;`. None for a parameter, and for what is `extern` and so has no size."""
    before = re.split(r"[;{}`]", code[max(qualifier.start - _LONGEST, 0) : qualifier.start])[-1]
    end = code.find(";", qualifier.end, qualifier.end + _LONGEST)
    if end < 0 or before.count("(") > before.count(")"):
        return None
    is_extern = re.search(r"\bextern\b", f"{before} {code[qualifier.end : end]}")
    words_before = len(re.split(r"[^\w\s]", before)[-1])
    return None if is_extern else Span(qualifier.start - words_before, end)


def arrays_of(declaration: str) -> Iterator[SharedArray]:
    """A scalar is an array with no dimension. Pointers are left out."""
    text = _NO_PART_OF_TYPE.sub(" ", declaration)
    if not (type_ := _TYPE.match(text)):
        return
    end = type_.end()
    while found := _DECLARATOR.match(text, end):
        end = found.end()
        if not found[1]:
            dimensions = tuple(re.findall(r"\[([^\]]*)\]", found[3]))
            yield SharedArray(found[2], type_[0], dimensions)


def dynamic_size_at(code: str, word: Span) -> Span | None:
    """The argument that gives it, for a `<<<` or one of `SIZED_CALLS`."""
    name, rest = word.of(code), code[word.end : word.end + _LONGEST]
    if name not in SIZED_CALLS:
        end = _LAUNCH_END.search(rest)
        found = arguments_at(f"({rest[: end.start()]})", 0) if end else None
        sizes = [Span(word.end + a - 1, word.end + b - 1) for a, b in (found or [])[2:3]]
        return sizes[0] if sizes else None
    if not rest.lstrip().startswith("("):
        return None
    arguments, place = arguments_at(code, word.end + rest.index("(")) or [], SIZED_CALLS[name]
    # The kernel comes first, and may have template arguments with no `(` after them.
    while len(arguments) > 1 and (kernel := arguments[0].of(code)).count("<") > kernel.count(">"):
        arguments[:2] = [Span(arguments[0].start, arguments[1].end)]
    if len(arguments) <= place:
        return None
    is_size = "Attribute" not in name or _DYNAMIC_SIZE.search(arguments[1].of(code))
    return arguments[place] if is_size else None


def plain_size(type_: str) -> int | None:
    """Of a scalar or a vector such as `float4`, with `long` as on Linux."""
    bare = bare_type(type_)
    sizes = (size * int(f[1] or 1) for names, size in _PLAIN_TYPES if (f := names.fullmatch(bare)))
    return next(sizes, None)
