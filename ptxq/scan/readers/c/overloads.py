"""Which of the functions of one name a call means, as far as that shows without types."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.scan.liveness import ALWAYS, NEVER, Liveness, undecided
from ptxq.scan.readers.c.emission import Emission
from ptxq.scan.readers.c.program import Program
from ptxq.syntax.c.arguments import arguments_at, takes
from ptxq.syntax.c.heads import Scope, Trait
from ptxq.syntax.c.lexer import WORD
from ptxq.syntax.c.mentions import Mention, Role
from ptxq.syntax.c.source import offsets_of

_TAG = re.compile(r"(\w++)\s*+(?:(\{)\s*+\}|\(\s*+\))")
_TYPE_PART = re.compile(r"\w+|\*")
_NO_PART_OF_TYPE = ("const", "volatile", "static", "constexpr", "__restrict__", "__restrict")
_TYPED_LITERALS = [
    ("int", re.compile(r"-?\d{1,9}")),
    ("float", re.compile(r"-?\d*\.\d*[fF]")),
    ("double", re.compile(r"-?\d*\.\d*")),
]
_LITERALS = re.compile(r"<(?>(?:\d++|true|false),?)++>")


class Candidate:
    def __init__(self, program: Program, scope: Scope) -> None:
        self.program, self.scope = program, scope

    @cached_property
    def absence(self) -> Liveness:
        """Where it is not compiled."""
        return self.program.live_at(max(self.scope.name_start, self.scope.head)).negated()

    @cached_property
    def place(self) -> tuple[str, int]:
        """The same in each context of its file."""
        start = self.program.place_of(Span(self.scope.body, self.scope.body)).start
        return self.program.file.path, start

    @cached_property
    def parameters(self) -> list[list[str]]:
        """The words of each, without its default."""
        code = self.program.source.code
        spans = arguments_at(code, self.scope.parameters) or ()
        return [_type_words(each.of(code).partition("=")[0]) for each in spans]


class _Match(IntEnum):
    """Of an argument and a parameter."""

    CONVERTED = 0
    DEDUCED = 1
    EXACT = 2


class _Fit(NamedTuple):
    nearness: int  # a nearer scope hides the others
    matches: list[_Match | None]  # None where the argument's type is not known
    is_its_specialisation: bool
    is_doubtful: bool

    def beats(self, other: "_Fit") -> bool:
        if self.nearness != other.nearness:
            return self.nearness > other.nearness
        if self.is_its_specialisation != other.is_its_specialisation:
            return self.is_its_specialisation
        pairs = list(zip(self.matches, other.matches, strict=False))
        known = [(a, b) for a, b in pairs if a is not None and b is not None]
        # A template may match exactly an argument that the other would have to convert.
        if any((a is None) != (b is None) for a, b in pairs):
            return False
        return any(a > b for a, b in known) and not any(a < b for a, b in known)


class Overloads:
    """The functions of one name. Most calls are alike, and each kind is worked out once."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.candidates = {each.scope: each for each in candidates}
        self._fits: dict[object, dict[Candidate, _Fit]] = {}
        self._meant: dict[object, Liveness] = {}

    def is_meant(self, callee: Scope, emission: Emission, call: Mention) -> Liveness:
        """Where a call means this one of the candidates."""
        program, types = emission.program, self._types(emission, call)
        caller = program.source.scopes.at(call.span.start)
        kind = (
            (
                program,
                caller.path,
                caller.template_parameters,
                caller.specialised_for,
                caller.bases,
            ),
            (call.role, call.qualifiers, call.template_arguments, call.parenthesis is None),
            repr(types),
        )
        if kind not in self._fits:
            fits = ((each, _fit(each, program, call, types)) for each in self.candidates.values())
            self._fits[kind] = {each: fit for each, fit in fits if fit}
        if (callee, kind) not in self._meant:
            self._meant[callee, kind] = _where_best(self.candidates[callee], self._fits[kind])
        return self._meant[callee, kind]

    def _types(self, emission: Emission, call: Mention) -> list[list[str] | None] | None:
        code = emission.program.source.code
        spans = None if call.parenthesis is None else arguments_at(code, call.parenthesis)
        if spans is None or any("..." in each.of(code) for each in spans):
            return None
        return [_type_of(each, emission) if len(self.candidates) > 1 else None for each in spans]


def _where_best(callee: Candidate, fits: Mapping[Candidate, _Fit]) -> Liveness:
    if not (own := fits.get(callee)):
        return NEVER
    doubt = undecided(f"which {callee.scope.function} a call means")
    live = doubt if own.is_doubtful else ALWAYS
    for other, fit in fits.items():
        if other.place != callee.place and not own.beats(fit):
            # Where the other is not compiled, it is no rival.
            if fit.beats(own) and not fit.is_doubtful:
                live = live.both(other.absence)
            elif not _is_same(callee, other):
                live = live.both(other.absence.either(doubt))
    return live


def _type_of(argument: Span, emission: Emission) -> list[str] | None:
    """Of a variable, a literal, or a value such as `Tag{}`."""
    text = argument.of(emission.program.source.code).strip()
    if text.isidentifier():
        declared = emission.type_of(argument.start, text)
        return _type_words(declared) if declared else None
    if tag := _TAG.fullmatch(text):
        return [tag[1]] if tag[2] or tag[1][0].isupper() else None
    return next(([name] for name, literal in _TYPED_LITERALS if literal.fullmatch(text)), None)


def _type_words(text: str) -> list[str]:
    return [each for each in _TYPE_PART.findall(text) if each not in _NO_PART_OF_TYPE]


def _fit(
    candidate: Candidate, program: Program, call: Mention, types: Sequence[list[str] | None] | None
) -> _Fit | None:
    scope, caller = candidate.scope, program.source.scopes.at(call.span.start)
    if not (found := _by_scope(scope, caller, program, call)):
        return None
    nearness, is_doubtful = found
    matches = []
    if types is not None and scope.parameters:
        if not takes(candidate.program.source.code, scope.parameters, len(types)):
            return None
        parameters = candidate.parameters if any(types) else []
        matches = [_match(a, b, scope) for a, b in zip(types, parameters, strict=False)]
    given, is_its_own = call.template_arguments, False
    if scope.specialised_for:
        is_open = set(caller.template_parameters) & set(WORD.findall(given))
        if given == scope.specialised_for and not is_open:
            is_its_own = True
        elif _LITERALS.fullmatch(given) and _LITERALS.fullmatch(scope.specialised_for):
            return None
        elif (scope.path, scope.specialised_for) != (caller.path, caller.specialised_for):
            is_doubtful = True
    return _Fit(nearness, matches, is_its_own, is_doubtful)


def _match(argument: list[str] | None, parameter: list[str], scope: Scope) -> _Match | None:
    if not set(scope.template_parameters).isdisjoint(parameter):
        return _Match.DEDUCED
    if argument is None:
        return None
    # The parameter may have a name.
    return _Match.EXACT if argument in (parameter, parameter[:-1]) else _Match.CONVERTED


def _by_scope(
    scope: Scope, caller: Scope, program: Program, call: Mention
) -> tuple[int, bool] | None:
    """How near the function is to the call, and whether it is doubtful that it is in reach."""
    is_member = scope.has(Trait.MEMBER)
    if call.role is Role.MEMBER:
        if call.parenthesis is None or not scope.path:
            return None
        # The object may be of a class that was not scanned, unless this one is put to use.
        return 0, scope.path != caller.path and not _is_used(scope.path[-1], program)
    if call.qualifiers:
        path = program.source.namespace_aliases.get(call.qualifiers[0], call.qualifiers[:1])
        path = tuple(filter(None, (*path, *call.qualifiers[1:])))
        if scope.path[len(scope.path) - len(path) :] == path and (path or not scope.path):
            return 1, False
        # The qualifier may be an alias, a template's parameter or a derived class.
        return (0, True) if scope.path and path and path != ("std",) else None
    if caller.path[: len(scope.path)] == scope.path:
        return 1 + len(scope.path), False
    if is_member:
        if not caller.bases:
            return None
        return len(caller.path), scope.path[-1] not in caller.bases
    for using in program.source.usings:
        path = using.path if using.is_namespace else using.path[:-1]
        is_named = using.is_namespace or using.path[-1:] == (scope.function,)
        if is_named and path and scope.path[-len(path) :] == path:
            return 1, False
    return 0, True  # the arguments may lead into its namespace


def _is_used(class_name: str, program: Program) -> bool:
    """Whether code names a class, other than to define it."""
    code = program.source.code
    return bool(class_name) and any(
        not code[max(at - 20, 0) : at].rstrip().endswith(("struct", "class"))
        for at in offsets_of(class_name, code)
    )


def _is_same(one: Candidate, other: Candidate) -> bool:
    """Whether they are the same function in two branches of an `#if`."""
    same = one.scope.path, one.scope.specialised_for, one.parameters
    is_same = same == (other.scope.path, other.scope.specialised_for, other.parameters)
    return is_same and not one.scope.template_parameters
