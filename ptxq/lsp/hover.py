"""The card of the name or the line under the cursor."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ptxq.lookup.isa.lines import opcode_of
from ptxq.lookup.meanings.calls import meaning_of
from ptxq.lsp import statements
from ptxq.lsp.cards import line_card, name_card, register_card
from ptxq.lsp.documents import Document, Excerpt, Place, Stretch
from ptxq.lsp.languages import names_for
from ptxq.lsp.targets import Targets, for_call, for_instruction, with_own_first
from ptxq.model.kinds import DEVICE_KINDS
from ptxq.model.span import Span
from ptxq.scan.languages import C_LIKE, Language
from ptxq.scan.readers.c.names import is_reserved
from ptxq.scan.vocabulary import is_special_register, register_name
from ptxq.syntax.c.mentions import LAUNCH_VARIABLES
from ptxq.syntax.nodes import is_open

_REGISTER = re.compile(r"%\w++(?:\.\w\b)?")
_KNOWN_START = re.compile(r"([\w.:]+)\.")
_DOTTED = re.compile(r"\w++(?>\.\w++)*+")
_IN_SOURCE = re.compile(rf"(?:{'|'.join(LAUNCH_VARIABLES)})\.[xyz]\b|llvm\.[\w.]++|(?:wmma::)?\w++")
_LISTED_LINES = statements.MOST_STATEMENT_LINES + 1
_LONGEST_GAP = 40  # between a name and its `(`

_Found = tuple[str, Span]


class Hover(NamedTuple):
    card: str
    stretch: Stretch


def hover_at(document: Document, place: Place, targets: Targets) -> Hover | None:
    if not (language := document.language):
        return None
    is_listing = language in statements.ASSEMBLY_LANGUAGES
    excerpt, offset = (
        document.around(place, _LISTED_LINES) if is_listing else document.around(place)
    )
    found = _in_assembly(excerpt, offset, language, with_own_first(document, targets))
    if not (found or is_listing):
        found = _in_source(excerpt, offset, language, targets)
    return Hover(found[0], excerpt.stretch_of(found[1])) if found and found[0] else None


def _in_assembly(
    excerpt: Excerpt, offset: int, language: Language, targets: Targets
) -> _Found | None:
    if language in statements.ASSEMBLY_LANGUAGES:
        lines: Iterable[statements.Line] = statements.listed_lines(excerpt, offset, language)
    else:
        lines = statements.inline_lines(excerpt.text, offset, language)
    if not (line := next((each for each in lines if _holds(each.span, offset)), None)):
        return None
    word = _word_at(excerpt, offset, _REGISTER)
    if word and is_special_register(word[0]):
        return register_card(register_name(word[0])), word[1]
    if is_open(opcode := opcode_of(line.instruction)):  # as in `mma.sync.aligned.m16n8k%4`
        start = _KNOWN_START.match(opcode)
        return (name_card(start[1]), line.span) if start else None
    target = for_instruction(targets, line.instruction)
    return line_card(line.text, line.within, target.name if target else None), line.span


def _in_source(
    excerpt: Excerpt, offset: int, language: Language, targets: Targets
) -> _Found | None:
    is_source = language in (*C_LIKE, Language.RUST)
    if not (word := _word_at(excerpt, offset, _IN_SOURCE if is_source else _DOTTED)):
        return None
    name, span = word
    if name.partition(".")[0] in LAUNCH_VARIABLES and language in C_LIKE:
        return register_card(name), span
    is_known = _is_known(name, language) and not statements.is_member(excerpt.text, span.start)
    if not (is_known or name[0].isdigit()):
        return None  # the user's own names are for the language's own server
    call = _call_card(excerpt, span, language, targets)
    return "\n\n".join(filter(None, [call, name_card(name) if is_known else ""])), span


def _is_known(name: str, language: Language) -> bool:
    if (kind := names_for(language).get(name)) is None:
        return name.startswith("llvm.") and language not in C_LIKE  # with a suffix of types
    # In plain C++, `min` is seldom CUDA's.
    is_plain = language in (Language.C, Language.CPP)
    return not is_plain or kind not in DEVICE_KINDS or is_reserved(name)


def _call_card(excerpt: Excerpt, word: Span, language: Language, targets: Targets) -> str:
    """For a constant argument, or for the name of a call that has a magic number."""
    start, end = excerpt.line_around(word.start)
    if language in C_LIKE:
        start = max(excerpt.text.rfind(mark, 0, word.start) for mark in ";{}") + 1
        end = word.end + _LONGEST_GAP
    spans = statements.call_spans(excerpt.text, Span(start, end), language)
    innermost = islice((each for each in spans if _holds(each, word.start)), 1)
    for call, text, at in statements.calls_at(excerpt.text, innermost):
        is_name = word.of(excerpt.text) == call.name
        constants = (each for each in (*call.arguments, *call.attributes) if each.value is not None)
        if is_name or any(_holds(each.span, word.start - at) for each in constants):
            target = chosen.name if (chosen := for_call(targets, call, language)) else None
            meaning = meaning_of(call, target)
            if meaning and (not is_name or any(each.decoded for each in meaning.operands)):
                return line_card(text, text, target)
    return ""


def _word_at(excerpt: Excerpt, offset: int, pattern: re.Pattern[str]) -> _Found | None:
    words = pattern.finditer(excerpt.text, *excerpt.line_around(offset))
    return next(((e[0], Span(*e.span())) for e in words if e.start() <= offset <= e.end()), None)


def _holds(span: Span, offset: int) -> bool:
    return span.start <= offset < span.end
