"""The constant amounts of shared memory that C-like code declares or asks for at a launch."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product

from ptxq.model.span import Span
from ptxq.scan.languages import Language
from ptxq.scan.liveness import ALWAYS, Liveness
from ptxq.scan.masks import HOST
from ptxq.scan.readers.c.constant_values import ConstantValues
from ptxq.scan.readers.c.emission import Emission, Stage
from ptxq.scan.readers.c.program import Program
from ptxq.scan.readers.c.project import Project
from ptxq.scan.shared_memory import fitting_everywhere, if_too_much
from ptxq.scan.sites import Occurrence, SharedMemory
from ptxq.syntax.c.heads import Scope
from ptxq.syntax.c.shared_memory import (
    LAUNCH,
    QUALIFIERS,
    SIZED_CALLS,
    SharedArray,
    arrays_of,
    declaration_at,
    dynamic_size_at,
)
from ptxq.syntax.c.source import offsets_of

_MOST_DECLARATIONS = 200  # of one function
# Host code that asks which GPU it has may well choose a launch that fits.
_DEVICE_QUERY = re.compile(
    r"(?i:shared_?mem(?:ory)?_?per|capability)|\bmajor\b|gcnArchName"
    r"|(?i:\b(?:\w+_)?(?:cc|arch|sm|sm_?version)\s*+[<>=!]=?\s*+\d)"
)

_Amount = tuple[SharedMemory, Liveness]


def shared_memory_in(program: Program, project: Project) -> Iterator[Occurrence]:
    reader = _Reader(program, project)
    is_opencl = program.context.language == Language.OPENCL
    for qualifier in QUALIFIERS[1:] if is_opencl else QUALIFIERS[:1]:
        if program.has(qualifier):
            yield from reader.variables(qualifier)
    code = program.source.code
    for name in filter(program.has, SIZED_CALLS):
        for offset in offsets_of(name, code):
            yield from reader.launch(Span(offset, offset + len(name)))
    for found in LAUNCH.finditer(code):
        yield from reader.launch(Span(*found.span()))


class _Reader:
    def __init__(self, program: Program, project: Project) -> None:
        self._program, self._source = program, program.source
        self._values, self._emission = ConstantValues(program, project), Emission(program)
        self._first_query = cache(self._find_query)

    def variables(self, qualifier: str) -> Iterator[Occurrence]:
        """Those of one function add up. One outside any function counts alone."""
        in_function: dict[Scope, list[_Amount]] = defaultdict(list)
        counts: Counter[Scope] = Counter()
        for offset in offsets_of(qualifier, self._source.code):
            word, scope = Span(offset, offset + len(qualifier)), self._source.scopes.at(offset)
            counts[scope] += bool(scope.function)
            if counts[scope] > _MOST_DECLARATIONS:
                continue
            span, place = declaration_at(self._source.code, word), self._program.place_of(word)
            earlier = in_function[scope] if scope.function else []
            for text, variant in self._program.cases_of(span) if span else ():
                for array in arrays_of(text):
                    amounts = list(self._amounts(array, offset, variant))
                    for own, live in amounts:
                        yield from if_too_much(place, array.name, _after(earlier, own, live), live)
                    earlier += amounts

    def launch(self, word: Span) -> Iterator[Occurrence]:
        code, offset = self._source.code, word.start
        span = dynamic_size_at(code, word)
        for text, variant in self._program.cases_of(span) if span else ():
            for size, live in self._values.values(text, offset):
                if size <= fitting_everywhere() or self._asks_the_device(offset):
                    continue
                live = live.both(variant).both(self._where_compiled(offset))
                if live.possible & HOST:
                    name = word.of(code) if word.of(code) in SIZED_CALLS else "<<<...>>>"
                    shared = SharedMemory(size, is_dynamic=True)
                    yield from if_too_much(self._program.place_of(word), name, shared, live)

    def _amounts(self, array: SharedArray, offset: int, variant: Liveness) -> Iterator[_Amount]:
        count = " * ".join(f"({each})" for each in array.dimensions) or "1"
        if not (counts := list(self._values.values(count, offset))):
            return
        sizes = list(self._values.sizes(array.type, offset))
        compiled = variant.both(self._where_compiled(offset))
        for (elements, where), (size, typed) in product(counts, sizes or [(1, ALWAYS)]):
            shared = SharedMemory(elements * size, is_least=not sizes)
            yield shared, compiled.both(where).both(typed)

    def _where_compiled(self, offset: int) -> Liveness:
        within = self._emission.within_function(offset, Stage.EMITTED)
        return self._emission.guard_at(offset).both(within)

    def _asks_the_device(self, offset: int) -> bool:
        return self._first_query(self._source.scopes.at(offset)) < offset

    def _find_query(self, scope: Scope) -> int:
        found = _DEVICE_QUERY.search(self._source.code, scope.head, scope.end)
        return found.start() if found else scope.end


def _after(earlier: list[_Amount], own: SharedMemory, live: Liveness) -> SharedMemory:
    """With those that are surely there wherever this one may be."""
    sure = [each for each, where in earlier if not live.possible & ~where.sure & ~HOST]
    before = sum(each.total for each in sure)
    is_least = own.is_least or any(each.is_least for each in sure)
    return SharedMemory(before + own.total, before, is_least=is_least)
