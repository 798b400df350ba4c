"""Loads from AMD's dispatch packet and implicit arguments, named by the field that they read."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from ptxq.lookup.hardware.abi import DEFAULT_CODE_OBJECT, code_objects, fields_read
from ptxq.model.kinds import Kind
from ptxq.model.span import Span
from ptxq.scan.sites import Occurrence, Site
from ptxq.syntax.ir.pointers import (
    CONSTANT_SPACE,
    STEP,
    STEP_IN_CONSTANT_SPACE,
    NamedType,
    constant_offset,
    lead_of,
    size_loaded,
)

# The intrinsics that give a pointer, each with the structure that it points to.
ROOT_CALLS = {
    b"llvm.amdgcn.dispatch.ptr": "dispatch",
    b"llvm.amdgcn.implicitarg.ptr": "implicitarg",
}
ASSUMED_NAME = re.compile(rb"%(dispatch|implicitarg)[._]ptr\d*")
_PERCENT = ord("%")  # `in` takes a number far quicker than a text


class _Pointer(NamedTuple):
    struct: str
    offset: int
    assumed_from: str = ""


_ROOTS = {callee: _Pointer(struct, 0) for callee, struct in ROOT_CALLS.items()}


class Load(NamedTuple):
    pointer: _Pointer
    size: int
    elements: int


class LaunchLoads:
    """Follows the pointers of one function, which may come in several parts."""

    def __init__(self, code_object: int | None, is_excerpt: bool) -> None:
        self._code_object, self._is_excerpt = code_object, is_excerpt
        self._last_number = -1
        self._step = STEP
        self._may_narrow = not is_excerpt  # which needs every step to tell its functions apart
        self._pointers: dict[bytes, _Pointer] = {}

    def follow(self, text: bytes, named_type: NamedType, may_assume: bool) -> list[Occurrence]:
        loads = self.loads(text, named_type, may_assume)
        return [(span, _site(*load, self._code_object)) for span, load in loads]

    def loads(
        self, text: bytes, named_type: NamedType, may_assume: bool
    ) -> Iterator[tuple[Span, Load]]:
        pointers, at = self._pointers, 0
        while step := self._step.search(text, at):
            at, (callee, pointer, indices) = step.end(), step.groups(b"")
            if not (callee or pointer in pointers or self._is_excerpt):
                continue
            result, instruction = lead_of(step)
            if self._is_excerpt and result:
                self._forget_other_function(result)
            if callee:
                pointers[result] = _ROOTS[callee]
                if self._may_narrow and CONSTANT_SPACE in instruction:
                    self._step, self._may_narrow = STEP_IN_CONSTANT_SPACE, False
            elif base := pointers.get(pointer) or (may_assume and _assumed(pointer)):
                if _PERCENT in instruction:  # what a struct's name means depends on the module
                    outcome = _outcome(base, instruction, indices, named_type)
                else:
                    outcome = _outcome_without_names(base, instruction, indices)
                if isinstance(outcome, Load):
                    start, end = step.span("pointer")
                    yield Span(start - len(instruction), end), outcome
                elif outcome:
                    pointers[result] = outcome
                    if instruction.startswith(b"addrspacecast"):
                        self._step, self._may_narrow = STEP, False

    def _forget_other_function(self, result: bytes) -> None:
        """An excerpt may lack the `define`, but no name is defined twice, and numbers only rise."""
        digits = result[1:20]
        number = int(digits) if digits.isdigit() else None
        if result in self._pointers or (number is not None and number <= self._last_number):
            self._pointers.clear()
        self._last_number = self._last_number if number is None else number


def _outcome(
    base: _Pointer, instruction: bytes, indices: bytes, named_type: NamedType
) -> Load | _Pointer | None:
    """What an instruction makes of a pointer."""
    operation, _, types = instruction.partition(b" ")
    if operation == b"load":
        return (loaded := size_loaded(types, named_type)) and Load(base, *loaded)
    if operation == b"getelementptr":
        added = constant_offset(types, indices, named_type)
        return None if added is None else base._replace(offset=base.offset + added)
    return base if operation in (b"bitcast", b"addrspacecast") else None


_outcome_without_names = lru_cache(maxsize=1024)(partial(_outcome, named_type=lambda name: ""))


def _assumed(name: bytes) -> _Pointer | None:
    found = ASSUMED_NAME.fullmatch(name)
    return found and _Pointer(found[1].decode(), 0, name.decode())


@lru_cache(maxsize=1024)
def _site(pointer: _Pointer, size: int, elements: int, code_object: int | None) -> Site:
    struct, offset, assumed_from = pointer
    version = code_object or DEFAULT_CODE_OBJECT
    read = f"{size} byte{'' if size == 1 else 's'} at {struct} + {offset}"
    remarks = [f"assumed from the name {assumed_from}"] if assumed_from else []
    if struct == "implicitarg":
        remarks.append(f"code object {version}" + ("" if code_object else ", the default"))
    if version not in code_objects():
        version = DEFAULT_CODE_OBJECT if struct == "dispatch" else 0
    fields = fields_read(struct, offset, size, version) if version else []
    names = [each.field for each in fields]
    if whole := [each.field for each in fields if (each.offset, each.size) == (offset, size)]:
        remarks[:0] = [read, *(f"{other} shares this offset" for other in whole[1:])]
        return Site(whole[0], Kind.FIELD, remark="; ".join(remarks))
    places = {(offset + each * size // elements, size // elements) for each in range(elements)}
    if places == {(each.offset, each.size) for each in fields}:  # as LLVM merges neighbouring loads
        return Site(
            names[0], Kind.FIELD, remark="; ".join([f"{read}: {', '.join(names)}", *remarks])
        )
    if not fields:
        flaw = f"no known field has the {read}"
    elif len({each.offset for each in fields}) > 1:
        flaw = f"straddling read: the {read} span {' and '.join(names)}"
    elif offset >= fields[0].offset and offset + size <= fields[0].offset + fields[0].size:
        flaw = f"partial read: {read}, but {names[0]} has {fields[0].size} at {fields[0].offset}"
    else:
        flaw = f"straddling read: the {read} go beyond {names[0]}"
    name = names[0] if names else f"{struct}{offset:+}"
    return Site(name, Kind.FIELD, flaw=flaw, remark="; ".join(remarks))
