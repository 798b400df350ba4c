"""The macros of all the sources, as far as they bear on `asm` statements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from ptxq.rewrite.sources import SourceText
from ptxq.syntax.c.directives import Definition, Directive, definition_of
from ptxq.syntax.c.lexer import WORD
from ptxq.syntax.c.tokens import Token, tokens
from ptxq.syntax.inline.c import KEYWORDS

_LITERAL = re.compile(r"[-+~(\s]*+\d[\w.']*+(?>[-+*/<>|&^()\s]++|\d[\w.']*+)*+(?://.*|/\*.*\*/)?")
_QUALIFIERS = frozenset({"volatile", "__volatile", "__volatile__"})


@dataclass(eq=False)
class Macro:
    source: SourceText
    directive: Directive
    definition: Definition

    @property
    def parameters(self) -> frozenset[str]:
        listed = self.definition.parameters or ()
        return frozenset(each.removesuffix("...") or "__VA_ARGS__" for each in listed)

    @property
    def is_default(self) -> bool:
        """It stands under `#ifndef` of its own name, so the build may give another."""
        arms = self.source.conditionals.around(self.directive.start)
        heads = (head for chain, _ in arms for head in chain.heads)
        return any(self.definition.name in WORD.findall(each.rest) for each in heads)

    @cached_property
    def body(self) -> list[Token]:
        """With their places in the file."""
        found = list(tokens(self.source.text, *self.directive.span))[3:]
        if self.definition.parameters is None:
            return found
        return list(dropwhile(lambda each: each.text != ")", found))[1:]

    @cached_property
    def essence(self) -> tuple[object, ...]:
        """The same for two definitions that differ only in their layout."""
        return self.definition.parameters, *(each.text for each in tokens(self.definition.body))


class Macros:
    def __init__(self, sources: Iterable[SourceText]) -> None:
        self.by_name: dict[str, list[Macro]] = defaultdict(list)
        self.by_source: dict[SourceText, list[Macro]] = defaultdict(list)
        for source in sources:
            for directive in source.defines:
                if definition := definition_of(directive.rest):
                    macro = Macro(source, directive, definition)
                    self.by_name[definition.name].append(macro)
                    self.by_source[source].append(macro)

    def __iter__(self) -> Iterator[Macro]:
        return (macro for own in self.by_source.values() for macro in own)

    def visible(self, name: str, source: SourceText, offset: int | None) -> list[Macro]:
        """The definitions that may hold at a place, one for each text. Its own file's come first.

        In a macro's body there is no place, since it is expanded later.
        """
        found = self.by_name.get(name, [])
        own = [each for each in found if each.source is source]
        if offset is not None and own:
            own, is_settled = _reaching(own, source, offset)
            own += [] if is_settled else [each for each in found if each.source is not source]
        return list({each.essence: each for each in own or found}.values())

    @cached_property
    def keywords(self) -> frozenset[str]:
        """`asm`, and the macros that are another word for it."""
        aliases = (
            macro.definition.name
            for macro in self
            if macro.definition.parameters is None and "asm" in macro.definition.body
            for words in [{each.text for each in macro.body}]
            if words & KEYWORDS and words <= KEYWORDS | _QUALIFIERS
        )
        return KEYWORDS.union(aliases)

    @cached_property
    def literals(self) -> frozenset[str]:
        """Those that are only ever numbers, and so have no effects."""
        return frozenset(
            name
            for name, own in self.by_name.items()
            if all(_LITERAL.fullmatch(each.definition.body) for each in own)
        )


def _reaching(own: Sequence[Macro], source: SourceText, offset: int) -> tuple[list[Macro], bool]:
    """Back to the last one that stands under no further `#if`, and whether there is such a one."""
    arms, reaching = source.conditionals.around(offset), []
    for macro in reversed([each for each in own if each.directive.start < offset]):
        reaching.append(macro)
        around = source.conditionals.around(macro.directive.start)
        if around == arms[: len(around)]:
            return reaching[::-1], True
    return reaching[::-1], False
