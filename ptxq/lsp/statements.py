"""The inline assembly, the instructions and the calls in an excerpt, by `syntax`'s parsers."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ptxq.lookup.isa.lines import printed_line, reading_of
from ptxq.lsp.documents import Excerpt
from ptxq.lsp.languages import names_for
from ptxq.model.span import Span
from ptxq.scan.languages import C_LIKE, Language
from ptxq.syntax.c.lexer import closing_parenthesis
from ptxq.syntax.call_nodes import Call
from ptxq.syntax.calls import call_in
from ptxq.syntax.inline import c, ir, mlir, rust
from ptxq.syntax.inline.nodes import InlineAssembly
from ptxq.syntax.pasted import LONGEST_NAME
from ptxq.syntax.statements import Instruction, Reading, read_assembly

ASSEMBLY_LANGUAGES = (Language.PTX, Language.GCN)

_Parser = Callable[[str, int], InlineAssembly | None]
_IN_C: tuple[re.Pattern[str], _Parser] = re.compile(r"asm(?:__)?\b"), c.parse
_HOSTS: dict[Language | None, tuple[re.Pattern[str], _Parser]] = {
    **dict.fromkeys(C_LIKE, _IN_C),
    Language.RUST: (re.compile(r"asm\s*+!"), rust.parse),
    Language.LLVM: (re.compile(r"asm "), ir.parse),
    Language.MLIR: (re.compile(r"inline_(?:asm|ptx)\b|asm_string\b|ptxCode\b"), mlir.parse),
}
_KEYWORD_START = re.compile(r"(?:module )?[\w.]*+\Z")
_LONGEST_KEYWORD_START = 12
_MOST_TRIED = 3  # keywords before the cursor; the nearest may be a word of a comment
_CALLED = re.compile(r"\b(\w++)\s*+\(")
_LINE = re.compile(r"\S.*")
MOST_STATEMENT_LINES = 12


class Line(NamedTuple):
    """One instruction, as the look-ups take it."""

    instruction: Instruction
    text: str
    within: str  # the statement that it stands in
    span: Span  # in the excerpt


class PlacedCall(NamedTuple):
    call: Call
    text: str
    start: int  # in the excerpt, from where the spans of its arguments count


def assemblies(text: str, part: Span, language: Language | None) -> Iterator[InlineAssembly]:
    if host := _HOSTS.get(language):
        position = part.start
        while keyword := host[0].search(text, position, part.end):
            found = host[1](text, _start_of(text, keyword.start()))
            position = max(keyword.end(), found.span.end if found else 0)
            yield from filter(None, [found])


def assembly_at(text: str, offset: int, language: Language | None) -> InlineAssembly | None:
    for start in islice(_starts_before(text, offset, language), _MOST_TRIED):
        if found := _HOSTS[language][1](text, start):
            return found if offset <= found.span.end else None
    return None


def inline_lines(text: str, offset: int, language: Language) -> Iterable[Line]:
    """Those of the statement of inline assembly at an offset."""
    start = next(_starts_before(text, offset, language), None)
    if start is not None and language in C_LIKE:
        # The look-ups read the statement by itself, and that reading mostly serves here too.
        statement = text[start : closing_parenthesis(text, start, start + LONGEST_NAME)]
        if offset <= start + len(statement) and _is_extended_asm(statement):
            return _lines_of(reading_of(statement), statement, start)
    assembly = assembly_at(text, offset, language)
    return lines_of_assembly(text, assembly) if assembly else ()


def lines_of_assembly(text: str, assembly: InlineAssembly) -> Iterator[Line]:
    return _lines_of(read_assembly(assembly), assembly.span.of(text), 0)


def listed_lines(excerpt: Excerpt, offset: int, language: Language) -> Iterator[Line]:
    """Those of a listing's line, or of the lines of a PTX statement that takes several."""
    start, end = excerpt.line_around(offset)
    if language == Language.PTX:
        start, end = _whole_statement(excerpt, Span(start, end))
    if end - start > LONGEST_NAME:
        return
    statement = excerpt.text[start:end].strip()
    start, reading = excerpt.text.index(statement, start), reading_of(statement)
    for each in reading.instructions if reading.dialect == language else ():
        # As it stands, a sole instruction need not be read again.
        is_sole = not reading.errors and each.span.of(statement) == statement
        line = statement if is_sole else printed_line(each, reading)
        yield Line(each, line, statement if "::" in line else line, _moved(each.span, start))


def call_spans(text: str, part: Span, language: Language) -> Iterator[Span]:
    """What may be a call of a known name, and starts in this part of a text. The last is first."""
    if language in C_LIKE:
        names = names_for(language)
        for each in reversed(list(_CALLED.finditer(text, *part))):
            if each[1] in names and not is_member(text, start := each.start()):
                yield Span(start, closing_parenthesis(text, start, start + LONGEST_NAME))
    elif language in (Language.LLVM, Language.MLIR):
        yield from (Span(*each.span()) for each in reversed(list(_LINE.finditer(text, *part))))


def calls_at(text: str, spans: Iterable[Span]) -> Iterator[PlacedCall]:
    for span in spans:
        if len(own := span.of(text)) <= LONGEST_NAME and (call := call_in(own)):
            yield PlacedCall(call, own, span.start)


def is_member(text: str, start: int) -> bool:
    return text.endswith((".", "->"), 0, start)


def _starts_before(text: str, offset: int, language: Language | None) -> Iterator[int]:
    """Of what may be inline assembly, the nearest first."""
    if host := _HOSTS.get(language):
        keywords = list(host[0].finditer(text, 0, offset + _LONGEST_KEYWORD_START * 2))
        starts = (_start_of(text, each.start()) for each in reversed(keywords))
        yield from (start for start in starts if start <= offset)


def _is_extended_asm(text: str) -> bool:
    """In basic `asm`, which has no operands, `reading_of` would take `%r1` for a placeholder."""
    found = reading_of(text).assemblies
    return len(found) == 1 and found[0].span == (0, len(text)) and bool(found[0].operands)


def _lines_of(reading: Reading, statement: str, start: int) -> Iterator[Line]:
    """The reading's spans count from `start`."""
    for each in reading.instructions:
        line = printed_line(each, reading)
        within = statement if len(statement) <= LONGEST_NAME else line
        yield Line(each, line, within, _moved(each.span, start))


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)


def _start_of(text: str, keyword: int) -> int:
    """A search is quick only for a pattern that opens with letters, so it finds just the end."""
    found = _KEYWORD_START.search(text, max(keyword - _LONGEST_KEYWORD_START, 0), keyword)
    return found.start() if found else keyword


def _whole_statement(excerpt: Excerpt, line: Span) -> Span:
    """A line that goes on ends in a comma, or has only the opcode."""

    def goes_on(span: Span) -> bool:
        code = span.of(excerpt.text).partition("//")[0].strip()
        return code.endswith(",") or (code[:1].isalpha() and code[-1].isalnum() and " " not in code)

    first = last = line
    for _ in range(MOST_STATEMENT_LINES):
        if not (first.start and goes_on(earlier := excerpt.line_around(first.start - 1))):
            break
        first = earlier
    for _ in range(MOST_STATEMENT_LINES):
        if not (last.end < len(excerpt.text) and goes_on(last)):
            break
        last = excerpt.line_around(last.end + 1)
    return Span(first.start, last.end)
