"""The user's own functions and variables that have a known name, and where each is in scope."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from ptxq.scan.languages import Language
from ptxq.scan.liveness import ALWAYS, NEVER, Liveness
from ptxq.scan.readers.c.names import GPU_BUILTIN_PREFIXES, is_reserved
from ptxq.scan.readers.c.outline import Outline
from ptxq.scan.readers.c.program import Program
from ptxq.scan.readers.c.project import Project
from ptxq.syntax.c.arguments import arguments_at, takes
from ptxq.syntax.c.heads import Scope, Trait
from ptxq.syntax.c.lexer import WORD
from ptxq.syntax.c.mentions import Mention, Role, mention_at
from ptxq.syntax.c.source import USING, Using, offsets_of

_AFTER_TYPE = re.compile(r"(?:\w(?<!return)(?<!else)\s|\w(?:[*&>]+\s|\s[*&]+))\s*\Z")
_MAY_MARK_DEVICE = re.compile(r"\bconstexpr\b|[A-Z]{2}|\b__(?!host__)")  # or be a macro that does
_PARAMETER_END = re.compile(r"\s*+(?:=[^;]*?)?[,)]")


class Declaration(NamedTuple):
    program: Program
    mention: Mention
    scope: Scope  # a function for a local or a parameter, and else what it is a member of
    path: tuple[str, ...]
    is_local: bool


class Declarations:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._declaring = cache(self._find_declaring)
        self._in_other_files = cache(self._find_in_other_files)
        self._declared_in = cache(self._find_declared_in)
        self._in_every_unit = cache(self._find_in_every_unit)
        self._used_namespaces = cache(_used_namespaces)
        self._usings = cache(self._find_usings)

    def may_hide(self, program: Program, name: str) -> bool:
        """Whether another file of one of its units declares the name."""
        return bool(self._in_other_files(program.file, name))

    def hide(self, program: Program, use: Mention, own: Sequence[Declaration]) -> Liveness:
        """Where a use means something of the user's. `own` holds its own file's declarations."""
        name, hidden = use.span.of(program.source.code), NEVER
        for each in own:
            is_before = each.mention.span.start < use.span.start or each.scope.has(Trait.MEMBER)
            scope = program.source.scopes.at(use.span.start)
            if (is_before or scope.template_parameters) and self._is_seen(each, program, use):
                hidden = hidden.either(_where_declared(each, program.live_at(use.span.start)))
        others = self._in_other_files(program.file, name)
        seen = [each for each in others if self._is_seen(each, program, use)]
        return hidden.either(self._in_every_unit(program.file, tuple(seen))) if seen else hidden

    def _find_in_every_unit(self, file: Outline, seen: Sequence[Declaration]) -> Liveness:
        everywhere = ALWAYS
        for unit in self._project.units_with(file):
            started = set(islice(unit.files, unit.ends[file]))
            hidden = unit.files[file].negated() if unit.files[file].sure else NEVER
            for each in seen:
                if (other := each.program.file) in started:
                    where = _where_declared(each, unit.files[file])
                    hidden = hidden.either(where.both(_presumed(unit.files[other])))
            everywhere = everywhere.both(hidden)
        return everywhere

    def _is_seen(self, declaration: Declaration, program: Program, use: Mention) -> bool:
        scope, path = program.source.scopes.at(use.span.start), declaration.path
        if declaration.is_local:
            return declaration.scope is scope and not use.qualifiers
        if not use.qualifiers and path and scope.path[: len(path)] == path:
            return True  # it hides the outer name, whatever its parameters
        if scope.has(Trait.DEVICE) and not scope.has(Trait.HOST) and _is_for_host(declaration):
            return False
        return self._is_in_reach(declaration, program, use) and _fits(declaration, program, use)

    def _is_in_reach(self, declaration: Declaration, program: Program, use: Mention) -> bool:
        scope, path = program.source.scopes.at(use.span.start), declaration.path
        if not path or use.qualifiers:
            return not path
        if declaration.scope.has(Trait.MEMBER):
            return path[-1] in scope.bases
        name = use.span.of(program.source.code)
        own = (each for each in program.source.usings if each.offset < use.span.start)
        return any(
            _brings(each, path, name)
            and scope.path[: len(each.scope.path)] == each.scope.path
            and (not each.scope.function or each.scope is scope)
            for each in (*own, *self._usings(program.file, path[-1]))
        )

    def _find_declaring(self, name: str) -> list[Outline]:
        """The files that may declare a name. It spares most files a full reading."""
        is_made = any(_may_declare(each, name) for each in self._project.graph.bodies_with(name))
        files = self._project.files_with(name)
        return [each for each in files if is_made or _may_declare(each.lexed.code, name)]

    def _find_in_other_files(self, file: Outline, name: str) -> list[Declaration]:
        units = self._project.units_with(file)
        if all(len(unit.files) == 1 for unit in units):
            return []
        return [
            each
            for other in self._declaring(name)
            if other is not file and any(other in unit.files for unit in units)
            for each in self._declared_in(other, name)
        ]

    def _find_declared_in(self, file: Outline, name: str) -> list[Declaration]:
        found = (
            declaration_of(program, mention_at(program.source, offset, name))
            for program in self._project.kept_programs(file)
            for offset in offsets_of(name, program.source.code)
        )
        return [each for each in found if each and not each.is_local]

    def _find_usings(self, file: Outline, namespace: str) -> list[Using]:
        """Those of other files that name a namespace."""
        units = self._project.units_with(file)
        return [
            using
            for other in units[0].files
            if other is not file and namespace in self._used_namespaces(other)
            if all(other in unit.files for unit in units)
            for using in self._project.kept_programs(other)[0].source.usings
            if namespace in using.path
        ]


def declaration_of(program: Program, mention: Mention) -> Declaration | None:
    code, start = program.source.code, mention.span.start
    scope, name = program.source.scopes.at(start), mention.span.of(code)
    if mention.role is Role.FUNCTION_DEFINITION:
        return Declaration(program, mention, scope, scope.path, False)
    if mention.role is Role.VARIABLE_DECLARATION:
        is_prototypes = not scope.function and _PARAMETER_END.match(
            code, mention.span.end, start + 200
        )
        if is_prototypes or is_reserved(name):
            return None
    elif mention.role is not Role.FUNCTION_DECLARATION or name.startswith(GPU_BUILTIN_PREFIXES):
        return None
    path = (*scope.path, *filter(None, mention.qualifiers))
    return Declaration(program, mention, scope, path, bool(scope.function))


def _used_namespaces(file: Outline) -> set[str]:
    return set(WORD.findall(" ".join(path for _, path in USING.findall(file.lexed.code))))


def _may_declare(code: str, name: str) -> bool:
    """It does if the name follows a type, or is handed to a macro."""
    return any(
        _AFTER_TYPE.search(code[max(at - 12, 0) : at])
        or (is_reserved(name) and code.startswith((",", ")"), at + len(name)))
        for at in offsets_of(name, code)
    )


def _where_declared(declaration: Declaration, use: Liveness) -> Liveness:
    where = declaration.program.live_at(declaration.mention.span.start)
    name = declaration.mention.span.of(declaration.program.source.code)
    # Under one and the same undecided guard, the two come and go together.
    return _presumed(where) if where == use or not name.startswith("_") else where


def _presumed(live: Liveness) -> Liveness:
    return Liveness(live.possible, live.possible)


def _is_for_host(declaration: Declaration) -> bool:
    """Whether it is of a function that device code cannot call."""
    program, mention = declaration.program, declaration.mention
    if mention.parenthesis is None or program.context.language == Language.OPENCL:
        return False
    code, name = program.source.code, mention.span.start
    head = max(code.rfind(each, 0, name) for each in ";{}") + 1
    return not _MAY_MARK_DEVICE.search(code, head, name)


def _fits(declaration: Declaration, program: Program, use: Mention) -> bool:
    """One that cannot take the call's arguments is only an overload beside the vendor's."""
    parameters = declaration.mention.parenthesis
    if parameters is None or use.parenthesis is None:
        return True
    arguments = arguments_at(program.source.code, use.parenthesis)
    return arguments is None or takes(declaration.program.source.code, parameters, len(arguments))


def _brings(using: Using, path: tuple[str, ...], name: str) -> bool:
    named = using.path if using.is_namespace else using.path[:-1]
    is_named = using.is_namespace or using.path[-1:] == (name,)
    return is_named and bool(named) and path[-len(named) :] == named
