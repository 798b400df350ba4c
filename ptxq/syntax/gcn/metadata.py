"""The kernels' arguments in an `.amdgpu_metadata` block, read line by line as llc prints it."""

import re
from typing import NamedTuple

_ENTRY = re.compile(r"( *+)(?>(- )?)\.(\w++): *+(.*)")


class KernelArgument(NamedTuple):
    offset: int
    size: int
    kind: str  # `by_value`, `global_buffer`, `hidden_block_count_x`…
    name: str


class MetadataReader:
    def __init__(self) -> None:
        self.arguments: dict[str, list[KernelArgument]] = {}  # by the kernel's symbol
        self._kernel_indent: int | None = None
        self._entries: list[dict[str, str]] = []

    def read(self, line: str) -> None:
        if not (found := _ENTRY.match(line)):
            return
        indent, dash, key, value = found.groups("")
        depth, value = len(indent + dash), value.strip().strip("'\"")
        self._kernel_indent = self._kernel_indent or depth
        if depth > self._kernel_indent:
            if dash:
                self._entries.append({})
            if self._entries:
                self._entries[-1][key] = value
        elif dash:
            self._entries = []
        elif key == "symbol":  # llc sorts the keys, so `.args` has come
            self.arguments[value.removesuffix(".kd")] = _arguments(self._entries)


def _arguments(entries: list[dict[str, str]]) -> list[KernelArgument]:
    try:
        return [
            KernelArgument(
                int(each["offset"]), int(each["size"]), each["value_kind"], each.get("name", "")
            )
            for each in entries
        ]
    except (KeyError, ValueError):
        return []
