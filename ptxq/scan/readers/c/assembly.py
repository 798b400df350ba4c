"""The uses in C's `asm` statements: instructions, constraints, and text that cannot be known."""

import heapq
import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ptxq.lookup.operands.ptx.names import Sorts, constraints_of, sorts_of_constraint
from ptxq.model.kinds import Kind
from ptxq.model.span import Span
from ptxq.model.vendors import Arch
from ptxq.scan import rulings
from ptxq.scan.liveness import Liveness
from ptxq.scan.masks import vendor_mask
from ptxq.scan.readers import inline_assembly
from ptxq.scan.readers.c.program import Program
from ptxq.scan.readers.c.regions import Variant, where_all_have
from ptxq.scan.sites import Site
from ptxq.syntax.c.expansion import LimitError
from ptxq.syntax.c.tokens import Token, tokens
from ptxq.syntax.inline import c as inline
from ptxq.syntax.nodes import GAP

_LONGEST_STATEMENT = 1 << 20
_STATEMENT_END = re.compile(r"[;{}]|\b(?:__)?asm(?:__)?\b")
_TEMPLATE = re.compile(r"[\w\s]*+\((?>[^():]++|\([^()]*+\))*+:")
_CONSTRAINT = re.compile(r'"[=+&]*+(\w)"\s*+\(')
_NESTED = r"(?>[^()#]++|\((?>[^()#]++|\((?>[^()#]++|\([^()#]*+\))*+\))*+\))*+"
_OPERAND = re.compile(rf'[\s,:]*+"(?P<constraint>[^"\n]*+)"\s*+\((?P<expression>{_NESTED})\)')
_OPEN_OPCODE = re.compile(r"(?:^|[;\n])\s*+%\{?\w+\}?\s*+(?:;|$|[.%])")


class AssemblyUse(NamedTuple):
    span: Span  # in the file
    site: Site  # with the liveness of its guards and macros
    refused_on_sight: int  # the processors that refuse a constraint of its statement


class _LeftOut(NamedTuple):
    """What a statement's tokens leave out."""

    letters: Sequence[tuple[Span, str]] = ()  # the first constraint with each
    constraints: tuple[Sorts, ...] = ()  # of its operands, as far as they stand plainly in a row


class AssemblyReader:
    def __init__(self, program: Program) -> None:
        self._program, self._lexed = program, program.file.lexed
        self._variants = lru_cache(maxsize=1)(self._statements_of_variants)

    def read(self, offset: int, is_gpu: bool) -> list[AssemblyUse]:
        """The statement whose keyword stands at an offset of the program."""
        program = self._program
        keyword = program.place_of(Span(offset, offset + len("asm")))
        guard = program.context.guard_at(keyword.start)
        try:
            variants, left_out = self._statement(offset, keyword.start)
        except LimitError:
            site = rulings.unread_assembly()._replace(live=guard)
            return [AssemblyUse(keyword, site, 0)] if is_gpu else []
        found: dict[AssemblyUse, list[bool]] = defaultdict(lambda: [False] * len(variants))
        for place, variant in enumerate(variants):
            for use in _uses(variant.tokens, left_out, is_gpu):
                found[use][place] = True
        lives = [each.live for each in variants]
        return [
            AssemblyUse(span, site._replace(live=live.both(site.live)), refused)
            for (span, site, refused), having in found.items()
            for live in [_where(lives, having, guard)]
        ]

    @cached_property
    def _offsets(self) -> Sequence[int]:
        """Of the program's keywords."""
        found = self._program.source.offsets(inline.KEYWORDS)
        return array("I", heapq.merge(*found.values()))

    def _statements_of_variants(self, region: Span) -> list[tuple[list[Sequence[Token]], Liveness]]:
        return [
            (
                [source[start:end] for start, end in pairwise([*_keywords(source), len(source)])],
                live,
            )
            for source, live in self._program.regions.variants(region)
        ]

    def _statement(self, offset: int, start: int) -> tuple[list[Variant], _LeftOut]:
        program, code = self._program, self._lexed.code
        if region := program.expansion_at(offset):
            variants = self._variants(region)
            number, first = program.variant_at(offset)
            skipped = bisect_left(self._offsets, offset) - bisect_left(self._offsets, first)
            # Where all variants have the statement, it is read in all of them at once.
            is_common = len({len(statements) for statements, _ in variants}) == 1
            return [
                Variant(own[skipped] if is_common or place == number else (), live)
                for place, (own, live) in enumerate(variants)
                if skipped < len(own) or (place != number and not is_common)
            ], _LeftOut()
        limit = min(start + _LONGEST_STATEMENT, len(code))
        end = found.start() if (found := _STATEMENT_END.search(code, start + 5, limit)) else limit
        # The operands hold no instructions, and are most of a matrix instruction's tokens.
        cut = found.end() if (found := _TEMPLATE.match(code, start, end)) else end
        by_letter: dict[str, Span] = {}
        for each in _CONSTRAINT.finditer(self._lexed.text, cut, end):
            at = each.start()
            if (
                each[1] not in by_letter
                and code[at] == '"'
                and not program.context.guard_at(at).is_dead
            ):
                by_letter[each[1]] = Span(at, each.end(1) + 1)
        operands = [(span, letter) for letter, span in by_letter.items()]
        constraints = tuple(_constraints(self._lexed.text, cut, end))
        return program.regions.variants(Span(start, cut)), _LeftOut(operands, constraints)


def read_in_macro(text: str, body: Span) -> Iterator[tuple[Span, Site]]:
    """What the statements of a macro's body hold, as far as that shows without its arguments."""
    source = list(tokens(text, *body))
    for place in _keywords(source):
        if assembly := inline.parse_tokens(source[place:], assume_extended=True):
            yield from inline_assembly.read(assembly.template, True)


def _constraints(text: str, start: int, end: int) -> Iterator[Sorts]:
    while found := _OPERAND.match(text, start, end):
        is_constant = found["constraint"] in ("n", "i")
        yield sorts_of_constraint(found["constraint"], found["expression"] * is_constant)
        start = found.end()


def _where(lives: Sequence[Liveness], having: Sequence[bool], guard: Liveness) -> Liveness:
    return guard if all(having) else where_all_have(lives, having, guard)


def _foreign(site: Site) -> int:
    if site.ruling:
        return site.ruling.foreign
    return vendor_mask(Arch.NVVM if site.kind == Kind.GCN else Arch.AMDGCN)


def _keywords(source: Sequence[Token]) -> list[int]:
    return [place for place, each in enumerate(source) if each.text in inline.KEYWORDS]


def _uses(source: Sequence[Token], left_out: _LeftOut, is_gpu: bool) -> Iterator[AssemblyUse]:
    if not (assembly := inline.parse_tokens(source, assume_extended=True)):
        return
    operands, constraints = left_out
    if assembly.operands and not assembly.directives:
        constraints = constraints_of(assembly.operands)
    found = list(inline_assembly.read(assembly.template, is_gpu, constraints))
    refused = 0
    if is_gpu:
        text = assembly.template.text
        is_open = (
            GAP in text
            or _OPEN_OPCODE.search(text)
            or not (assembly.is_complete or operands or any(e.kind == "string" for e in source))
        )
        if is_open and not any(site.flaw for _, site in found):
            found.append((source[0].span, rulings.unread_assembly()))
        own = [(each.span, each.constraint.lstrip("=+&")) for each in assembly.operands]
        for span, letter in [*own, *operands]:
            site = rulings.constraints().get(letter)
            if site and (foreign := _foreign(site)) & ~refused:
                refused |= foreign
                # An instruction of the same vendor is enough to say what is wrong.
                if not any(_foreign(each) & foreign for _, each in found):
                    found.append((span, site))
    for span, site in found:
        yield AssemblyUse(
            span, site._replace(is_in_cpp=True), refused & _foreign(site) if refused else 0
        )
