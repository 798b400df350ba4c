"""The preprocessor's directives, and what they name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptxq.model.span import Span
from ptxq.syntax.c.tokens import SPLICE

_SPACE = r"(?>\s++|/\*.*?\*/)*+"
_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_MACRO = re.compile(_SPACE + r"(\w+)(?:\(([^()]*)\))?", re.S)
_PARAMETER = re.compile(r"\w*\s*\.\.\.|\w+")
_INCLUDED = re.compile(_SPACE + r'(?:"([^"\0]+)"|<([^>\0]+)>)', re.S)
_DEFINED = re.compile(r"[\s(]*+(!|not\b)?[\s(]*+(defined\b)?[\s(]*+(\w+)[\s)]*+(==\s*+0)?[\s)]*")
_TEST_PREFIXES = {"if": "", "ifdef": "defined ", "ifndef": "!defined "}
_CODE = re.compile(r"\S")


class Directive(NamedTuple):
    word: str
    rest: str  # only `define`, `include` and `error` keep their strings and comments
    start: int  # a large file has many, and a `Span` would take as much memory again
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Definition(NamedTuple):
    """A `#define`. The last parameter of a variadic macro ends in `...`."""

    name: str
    parameters: tuple[str, ...] | None
    body: str


class Include(NamedTuple):
    name: str
    is_quoted: bool


class Guard(NamedTuple):
    """An `#ifndef X` with a `#define X` inside, however the two are spelt."""

    name: str
    definition: int  # the place of the `#define` among the directives
    is_whole_file: bool
    wraps_more: bool  # than its `#define`


def definition_of(rest: str) -> Definition | None:
    rest = SPLICE.sub("", rest)
    if not (found := _MACRO.match(rest)):
        return None
    body = rest[found.end() :].strip()
    if found[2] is None:
        return Definition(found[1], None, body)
    parameters = _PARAMETER.findall(_COMMENT.sub(" ", found[2]))
    return Definition(found[1], tuple("".join(each.split()) for each in parameters), body)


def include_of(rest: str) -> Include | None:
    found = _INCLUDED.match(SPLICE.sub("", rest))
    return Include(found[1] or found[2], bool(found[1])) if found else None


def condition_of(directive: Directive) -> str | None:
    """What an `#if`, `#ifdef`, `#elif` or one of their kin tests, as `#if` would spell it."""
    prefix = _TEST_PREFIXES.get(directive.word.removeprefix("el"))
    return None if prefix is None else prefix + directive.rest.strip()


def guards(directives: Sequence[Directive], code: str) -> Iterator[Guard]:
    """Include guards, and also the defaults of settings, which have the same form."""
    places = [place for place, each in enumerate(directives) if each.word != "pragma"]
    # For each open `#if`: its place, the macro that it tests, whether this branch lacks that
    # macro, and the place of its definition.
    open_ifs: list[tuple[int, str, bool, int | None]] = []
    for place in places:
        word, rest, *_ = directive = directives[place]
        if word.startswith("if"):
            open_ifs.append((place, *_tested(directive), None))
        elif open_ifs:
            first, name, is_lacking, definition = open_ifs[-1]
            if word.startswith("el"):
                open_ifs[-1] = first, name, word == "else" and not is_lacking, definition
            elif word == "define" and is_lacking and (macro := definition_of(rest)):
                open_ifs[-1] = first, name, True, place if macro.name == name else definition
            elif word == "endif" and open_ifs.pop() and definition is not None:
                start, end = directives[first].start, directive.start
                is_whole = (first, place) == (places[0], places[-1]) and not (
                    _CODE.search(code, 0, start) or _CODE.search(code, end)
                )
                wraps_more = place - first > 2 or bool(_CODE.search(code, start, end))
                yield Guard(name, definition, is_whole, wraps_more)


def _tested(directive: Directive) -> tuple[str, bool]:
    """The one macro that a condition tests, and whether it holds where that is not defined."""
    found = _DEFINED.fullmatch((condition_of(directive) or "")[:300])
    return (found[3], bool(found[1]) != bool(found[4])) if found else ("", False)
