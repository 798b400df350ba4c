"""A function's basic blocks, and their instructions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r'(?:"[^"\n]*+"|[\w.$-]++)'
_LOCAL = re.compile(f"%{_NAME}")
_GLOBAL = re.compile(f"@({_NAME})")
_LINE = re.compile(
    rf"^[ \t]*+(?:%(?P<label>{_NAME}):$"
    rf"|(?:(?P<result>%{_NAME}) = )?(?P<operation>\w++)(?P<rest>(?:(?<=switch)[^\]]*+|[^\n]*+)))",
    re.M,
)
_OPERAND = re.compile(rf"(?<= )(%{_NAME}|-?\d{{1,20}}|true|false)(?=,|\s*$| to )")
_LABEL = re.compile(rf"label %({_NAME})")
_CASE = re.compile(rf"i\d+ (-?\d{{1,20}}), label %({_NAME})")
_PREDICATE = re.compile(r" ([su]?(?:eq|ne|lt|le|gt|ge)) ")
_TRUTHS = {"true": "1", "false": "0"}


class Label(NamedTuple):
    name: str


class Instruction(NamedTuple):
    result: str | None
    operation: str
    rest: str  # without its comment

    def locals(self) -> list[str]:
        return _LOCAL.findall(self.rest)

    def globals(self) -> list[str]:
        return _GLOBAL.findall(self.rest) if "@" in self.rest else []

    def successors(self) -> list[str]:
        return _LABEL.findall(self.rest) if "label %" in self.rest else []

    def cases(self) -> dict[int, str]:
        """Of a `switch`."""
        return {int(value): label for value, label in _CASE.findall(self.rest)}

    def operands(self) -> list[str | int]:
        """Those that are local values or integers."""
        found = _OPERAND.findall(self.rest)
        return [each if each[0] == "%" else int(_TRUTHS.get(each, each)) for each in found]

    def predicate(self) -> str:
        """Of an `icmp`; empty for any other."""
        found = _PREDICATE.search(self.rest) if self.operation == "icmp" else None
        return found[1] if found else ""

    def is_boolean(self) -> bool:
        return " i1 " in self.rest


def labels_and_instructions(function: str) -> Iterator[Label | Instruction]:
    """Of a text whose labels are lines of the form `%name:`."""
    for line in _LINE.finditer(function):
        label, result, operation, rest = line.groups()
        if operation:
            yield Instruction(result, operation, rest.partition(";")[0])
        else:
            yield Label(label)
