"""Judges the lines of a long listing without parsing most of them.

Two lines get one verdict when their words have the same shapes, unless a rule looks at which
registers or constants they name.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from ptxq.lookup.operands.gcn.forms import forms_of, modes
from ptxq.lookup.operands.gcn.items import item_of
from ptxq.lookup.operands.gcn.kinds import Rule, registers_of
from ptxq.lookup.operands.gcn.numbers import INLINE_FLOAT, INLINE_INTEGER, LABEL, NUMBER_KINDS
from ptxq.lookup.operands.gcn.rules import bank_relations, is_scalar
from ptxq.lookup.operands.gcn.shapes import COLONS, Item, Shape
from ptxq.lookup.operands.gcn.verdicts import verdict_of, verdict_of_items
from ptxq.model.operands import OperandVerdict
from ptxq.syntax.gcn.encodings import split_encoding
from ptxq.syntax.gcn.parser import instructions

_MOST_REMEMBERED = 32768
_PLAIN = re.compile(r"\w++ [\w@.+-]++(?>, [\w@.+-]++)*+")
_LABEL = re.compile(r"\.L\w++")
_LITERALS = frozenset(NUMBER_KINDS) - {INLINE_INTEGER, INLINE_FLOAT}


class _Pattern(NamedTuple):
    verdict: OperandVerdict
    distinct: tuple[int, ...]  # it holds where these words name different things


class _Likenesses(dict[str, int]):
    """A number for each word, the same for those that are alike."""

    def __init__(self) -> None:
        self.items_by_word: dict[str, Item] = {}
        self._numbers: dict[object, int] = {}

    def __missing__(self, word: str) -> int:
        item = self.items_by_word[word] = _item_in(word)
        likeness = item if _is_rare(item) else item._replace(identity=None)
        number = self[word] = self._numbers.setdefault(likeness, len(self._numbers))
        return number


class _Listing:
    def __init__(self) -> None:
        self.words = _Likenesses()
        self.patterns: dict[tuple[object, ...], _Pattern] = {}

    def verdict_of(self, line: str) -> OperandVerdict:
        mnemonic, *words = line.replace(", ", " ").split(" ")
        key = mnemonic, *map(self.words.__getitem__, words)
        known = self.patterns.get(key)
        if known and not known.distinct:
            return known.verdict
        items = [self.words.items_by_word[each] for each in words]
        if _looks_at_numbers(mnemonic):
            return verdict_of_items((mnemonic.lower(),), items)
        return self._by_pattern(key, (mnemonic,), items)

    def verdict_of_pair(self, first: str, second: str) -> OperandVerdict:
        (x, *x_words), (y, *y_words) = (
            each.replace(", ", " ").split(" ") for each in (first, second)
        )
        likenesses = tuple(map(self.words.__getitem__, x_words + y_words))
        x_items, y_items = (
            [self.words.items_by_word[w] for w in own] for own in (x_words, y_words)
        )
        key = x, y, len(x_words), likenesses, *bank_relations(x_items, y_items)
        return self._by_pattern(key, (x, y), [*x_items, COLONS, *y_items])

    def _by_pattern(
        self, key: tuple[object, ...], mnemonics: tuple[str, ...], items: list[Item]
    ) -> OperandVerdict:
        known = self.patterns.get(key)
        places = known.distinct if known else _compared(mnemonics[0], items)
        is_usual = len({items[at].identity for at in places}) == len(places)
        if known and is_usual:
            return known.verdict
        verdict = verdict_of_items(tuple(map(str.lower, mnemonics)), items)
        if is_usual:
            self.patterns[key] = _Pattern(verdict, places)
        return verdict


_shared = _Listing()  # `scan` reads a file twice, and a project's files are alike


def _listing() -> _Listing:
    global _shared
    if len(_shared.words) + len(_shared.patterns) > _MOST_REMEMBERED:
        _shared = _Listing()
    return _shared


@lru_cache(maxsize=_MOST_REMEMBERED)
def verdict_of_common_line(line: str) -> OperandVerdict:
    """For a line of the kind that `common_lines` reads: each of its words is one item."""
    return verdict_of(next(instructions(line))) if "(" in line else _listing().verdict_of(line)


@lru_cache(maxsize=8192)
def verdict_of_plain(*halves: str) -> OperandVerdict | None:
    """For a line that parses, or the halves of one; None unless each operand is one word."""
    if not all(map(_PLAIN.fullmatch, halves)):
        return None
    return _listing().verdict_of_pair(*halves) if halves[1:] else _listing().verdict_of(*halves)


def _item_in(word: str) -> Item:
    if _LABEL.fullmatch(word):  # a listing has thousands of labels
        return Item(Shape(LABEL), word)
    own = next(instructions(f"s_nop 0, {word}"))
    return item_of([*own.operands, *own.modifiers][-1])


def _is_rare(item: Item) -> bool:
    """Whether some processor lacks these registers."""
    own = registers_of(item.shape.kind)
    if not own or not isinstance(item.identity, range):
        return False
    return any(item.identity.stop > mode.counts[own.file] for mode in modes())


def _compared(mnemonic: str, items: list[Item]) -> tuple[int, ...]:
    """The places of the literals, and of the scalars that may take the constant bus."""
    kinds = enumerate(each.shape.kind for each in items)
    has_bus = mnemonic.startswith("v_")
    found = tuple(at for at, kind in kinds if kind in _LITERALS or (has_bus and is_scalar(kind)))
    return found if len(found) > 1 else ()


@lru_cache(maxsize=4096)
def _looks_at_numbers(mnemonic: str) -> bool:
    forms = forms_of(*split_encoding(mnemonic.lower()))
    return any(rule in form.rules for form, _ in forms for rule in (Rule.EVEN, Rule.APART))
