"""The size of the mask that a call gives a warp function. HIP takes only one of 64 bits."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ptxq.index import rows
from ptxq.model.span import Span
from ptxq.model.vendors import Arch
from ptxq.scan.masks import vendor_mask
from ptxq.scan.readers.c.program import Program
from ptxq.scan.readers.c.project import Project
from ptxq.scan.sites import Hazard
from ptxq.syntax.c.arguments import arguments_at
from ptxq.syntax.c.integer_types import IsWide, bare_type, is_wide, is_wide_type
from ptxq.syntax.c.lexer import lex
from ptxq.syntax.c.mentions import Mention
from ptxq.syntax.c.source import offsets_of
from ptxq.syntax.c.typed_names import TypedName, locals_named, typed_name_at

_MOST_NAMES = 32  # for one call, through macros, aliases and `auto`
_MOST_GLOBALS = 1000  # each takes a search of the file
_HAZARDS = {True: None, False: Hazard.NARROW_MASK, None: Hazard.UNKNOWN_MASK}


class _Declared(NamedTuple):
    program: Program
    typed: TypedName


class WarpMasks:
    def __init__(self, program: Program, project: Project) -> None:
        self._program, self._project = program, project
        self._globals: dict[str, list[_Declared]] = {}
        self._names_left = 0

    def hazard_of(self, name: str, call: Mention) -> Hazard | None:
        if name not in masked_functions() or call.parenthesis is None:
            return None
        arguments = arguments_at(self._program.source.code, call.parenthesis)
        if arguments is None:
            return Hazard.UNKNOWN_MASK
        [(_, variant)] = self._program.cases_of(Span(call.parenthesis, call.parenthesis + 1))
        if not arguments or not variant.possible & _amd():
            return None
        self._names_left = _MOST_NAMES
        hazard = _HAZARDS[self._of_expression(self._program, arguments[0])]
        # Another variant of the macro that made the call may have another mask.
        has_rival = self._program.live_at(call.span.start).sure & _amd() & ~variant.sure
        return Hazard.UNKNOWN_MASK if hazard and has_rival else hazard

    def _of_expression(self, program: Program, span: Span) -> IsWide:
        """A type's name counts as one too. Its macros may differ from target to target."""
        cases = (text for text, live in program.cases_of(span) if live.possible & _amd())
        return _agreed(self._of_text(program, text, span.start) for text in cases)

    def _of_text(self, program: Program, text: str, offset: int) -> IsWide:
        if (known := is_wide_type(bare_type(text))) is not None:
            return known
        return is_wide(text, lambda name: self._of_name(program, name, offset))

    def _of_name(self, program: Program, name: str, offset: int) -> IsWide:
        self._names_left -= 1
        if self._names_left < 0:
            return None
        if "::" in name:
            *_, qualifier, name = name.split("::")
            is_open = qualifier in program.source.scopes.at(offset).template_parameters
            members = (each for each in self._globals_named(name) if _is_in(qualifier, each))
            return None if is_open else self._of_declarations(members)
        # A macro that is only numbers and arithmetic has not been expanded.
        states = program.context.own_states(name, program.place_of(Span(offset, offset)).start)
        macros = (
            [each for each, live in states.alternatives if live.possible & _amd()] if states else []
        )
        if any(each.is_defined for each in macros):
            bodies = (lex(each.definition.body).code if each.definition else "" for each in macros)
            return _agreed(self._of_text(program, body, offset) for body in bodies)
        scope = program.source.scopes.at(offset)
        own = _on_amd(program, locals_named(name, program.source.code, scope, offset))
        if not (declared := list(own)) and name not in scope.template_parameters:
            declared = self._globals_named(name)
        if not declared:
            return _of_hips_function(name)
        return self._of_declarations(declared)

    def _of_declarations(self, declared: Iterable[_Declared]) -> IsWide:
        return _agreed(
            self._of_expression(home, typed.meaning) if typed.meaning else None
            for home, typed in declared
        )

    def _globals_named(self, name: str) -> list[_Declared]:
        """In any namespace or class of the file's translation units."""
        if name not in self._globals and len(self._globals) < _MOST_GLOBALS:
            file, project = self._program.file, self._project
            units = project.units_with(file)
            others = (
                program
                for other in project.files_with(name)
                if other is not file and any(other in unit.files for unit in units)
                for program in project.kept_programs(other)
            )
            self._globals[name] = [
                each
                for program in (self._program, *others)
                for each in _on_amd(program, _outside_functions(program, name))
            ]
        return self._globals.get(name, [])


@cache
def masked_functions() -> frozenset[str]:
    found = rows("SELECT name FROM names WHERE kind = 'hip' AND instr(prototype, '(MaskT mask')")
    # The tables have the prototype of its other overload.
    return frozenset(["__syncwarp", *(name for (name,) in found)])


def _outside_functions(program: Program, name: str) -> Iterator[TypedName]:
    source = program.source
    for offset in offsets_of(name, source.code):
        scope = source.scopes.at(offset)
        is_global = not scope.function or offset == scope.name_start
        typed = typed_name_at(source.code, Span(offset, offset + len(name))) if is_global else None
        if typed and not typed.is_parameter:
            yield typed


def _is_in(qualifier: str, declared: _Declared) -> bool:
    return declared.program.source.scopes.at(declared.typed.span.start).path[-1:] == (qualifier,)


def _on_amd(program: Program, found: Iterable[TypedName]) -> Iterator[_Declared]:
    live = (each for each in found if program.live_at(each.span.start).possible & _amd())
    return (_Declared(program, each) for each in live)


@cache
def _of_hips_function(name: str) -> IsWide:
    """`__activemask` and the ballots give 64 bits there."""
    found = rows("SELECT prototype FROM names WHERE kind = 'hip' AND name = ?", name)
    results = (re.match(rf"(?:.*> )?([\w ]+) {name}\(", each or "") for (each,) in found)
    return _agreed(is_wide_type(bare_type(each[1])) for each in results if each)


def _agreed(answers: Iterable[IsWide]) -> IsWide:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None


def _amd() -> int:
    return vendor_mask(Arch.AMDGCN)
