"""Picks the lines that may be instructions out of a listing of either vendor, as they arrive."""

import re
from collections.abc import Iterable, Iterator

from ptxq.syntax.pasted import LONGEST_NAME

_NO_INSTRUCTION = re.compile(
    r"""[\da-f]+\ <.*>:$ | Disassembly\ of\ section | .*:\s+file\ format\ \S+$  # from objdump
    | (?>[\w$.]+:(?!:)\s*|[{}()]\s*)*+  # labels and brackets, before
    (?: $ | // | [;\#] | \.[A-Za-z_] | [\w$.]+\s*=\s*[\d.])  # a comment, directive or assignment
    """,
    re.VERBOSE,
)
# What opens lines that hold no code, and what closes them.
_PASSAGES = {"/*": "*/", ".amdgpu_metadata": ".end_amdgpu_metadata"}


def instruction_lines(lines: Iterable[str]) -> Iterator[str]:
    """After PTX's `.version`, a statement that takes several lines is given as one."""
    is_ptx, statement = False, ""
    for line in _outside_passages(lines):
        text = line.strip()
        is_ptx = is_ptx or text.startswith(".version")
        if not statement and _NO_INSTRUCTION.match(text):
            continue
        if not is_ptx:
            yield line
            continue
        statement = f"{statement} {text.partition('//')[0]}".strip()
        if ";" in statement or len(statement) > LONGEST_NAME:
            yield statement
            statement = ""
    if statement:
        yield statement


def _outside_passages(lines: Iterable[str]) -> Iterator[str]:
    end = ""
    for line in lines:
        text = line.lstrip()
        end = end or next((own for start, own in _PASSAGES.items() if text.startswith(start)), "")
        if end:
            _, is_closed, line = line.partition(end)
            end = "" if is_closed else end
        if line.strip():
            yield line
