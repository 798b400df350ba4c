"""What may be written at the cursor."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from ptxq.lookup.hardware.sregs import all_registers
from ptxq.lookup.isa import gcn, ptx_forms
from ptxq.lookup.isa.ptx_continuations import next_parts
from ptxq.lookup.operands.gcn.forms import forms_of
from ptxq.lsp.cards import line_card, name_card, register_card
from ptxq.lsp.documents import Document, Place, Stretch
from ptxq.lsp.languages import names_for
from ptxq.lsp.statements import ASSEMBLY_LANGUAGES, assembly_at, is_member
from ptxq.model.kinds import GPU_KINDS
from ptxq.scan.languages import C_LIKE, Language
from ptxq.syntax.dialects import dialect_of
from ptxq.syntax.gcn.encodings import split_encoding
from ptxq.syntax.inline.nodes import InlineAssembly

_MOST_ITEMS = 300
_SHORTEST_PREFIX = 2
_LONGEST_WORD = 200
_NAME = re.compile(r"(?<![\w.%])[A-Za-z_][\w.]*+\Z")
_C_NAME = re.compile(r"(?<!\w)[A-Za-z_]\w*+\Z")
_LEAD = r"(?>[\s{}]++|[\w.$%=]++:(?!:)|@!?[%\w]++\s)*+"
_OPCODE = re.compile(rf"{_LEAD}(?P<word>[a-z][\w.:]*+)?")
_OPERANDS = re.compile(rf"{_LEAD}(?P<opcode>[a-z][\w.:]*+)(?P<operands>\s.*)")
_REGISTER = re.compile(r"%[\w.]*+\Z")
_GCN_MODIFIER = re.compile(r"[^\s,]\s++(\w*+)\Z")
_STATEMENT_START = re.compile(r"[\n;]|\s::\s")


class Sort(StrEnum):
    NAME = "name"
    MNEMONIC = "mnemonic"
    MODIFIER = "modifier"
    REGISTER = "register"


class Item(NamedTuple):
    text: str
    sort: Sort
    detail: str
    subject: str  # what its card is about


class Completions(NamedTuple):
    items: list[Item]
    stretch: Stretch  # what each replaces
    is_whole: bool


def completions_at(document: Document, place: Place) -> Completions:
    excerpt, offset = document.around(place)
    language, line = document.language, excerpt.text[excerpt.line_around(offset).start : offset]
    typed, items = "", list[Item]()
    if language in ASSEMBLY_LANGUAGES:
        if "//" not in line and not (language == Language.GCN and ";" in line):
            typed, items = _in_assembly(line, [language], "")
    elif (assembly := assembly_at(excerpt.text, offset, language)) and (
        before := _template_before(assembly, excerpt.text, offset)
    ) is not None:
        # Where a statement has operands, C wants a register's `%` twice.
        escape = "%" * (line.rpartition("%")[0].endswith("%") or _doubles_percent(assembly))
        typed, items = _in_assembly(before, _dialects(assembly), escape)
        typed = "%" * line.endswith(f"%{typed}") * typed.startswith("%") + typed
    elif language:
        typed, items = _in_source(line, language)
    start = Place(place.line, max(place.column - len(typed), 0))
    is_whole = bool(items) and len(items) <= _MOST_ITEMS
    return Completions(items[:_MOST_ITEMS], Stretch(start, place), is_whole)


def card_of(sort: Sort, subject: str) -> str:
    if sort == Sort.NAME:
        return name_card(subject)
    return register_card(subject) if sort == Sort.REGISTER else line_card(subject, subject, None)


def _template_before(assembly: InlineAssembly, text: str, offset: int) -> str | None:
    """None unless the cursor is in the template."""
    template = assembly.template
    count = sum(end <= offset for end in template.ends)
    is_inside = offset in template.ends[count - 1 : count] or offset in template.starts
    is_empty = not template.text and text[offset - 1] == '"'
    return template.text[:count] if is_inside or is_empty else None


def _doubles_percent(assembly: InlineAssembly) -> bool:
    return assembly.language == "c" and bool(assembly.operands)


def _dialects(assembly: InlineAssembly) -> list[str]:
    """A first word with no dot and no underscore may become either vendor's."""
    text = assembly.template.text
    return [dialect_of(text)] if re.search(r"[._]", text) else list(ASSEMBLY_LANGUAGES)


def _in_assembly(before: str, dialects: Iterable[str], escape: str) -> tuple[str, list[Item]]:
    statement = _STATEMENT_START.split(before)[-1]
    if found := _OPCODE.fullmatch(statement):
        word = found["word"] or ""
        opcode, dot, part = word.rpartition(".")
        if dot and Language.PTX in dialects:
            return part, _items(next_parts(opcode), part, Sort.MODIFIER, f"{opcode}.")
        known = {name: words for each in dialects for name, words in _mnemonics(each).items()}
        return word, _items(known, word, Sort.MNEMONIC)
    if Language.PTX in dialects and (found := _REGISTER.search(statement[-_LONGEST_WORD:])):
        items = _items(_registers(), found[0], Sort.REGISTER)
        return found[0], [each._replace(text=escape + each.text) for each in items]
    found = _OPERANDS.fullmatch(statement)
    if found and Language.GCN in dialects and (last := _GCN_MODIFIER.search(found["operands"])):
        forms = forms_of(*split_encoding(found["opcode"]))
        names = {name for form, _ in forms for slot in form.slots for name in slot.modifiers}
        own = sorted(each for each in names if each.startswith(last[1]))
        return last[1], [Item(each, Sort.MODIFIER, "", found["opcode"]) for each in own]
    return "", []


def _in_source(line: str, language: Language) -> tuple[str, list[Item]]:
    line = line[-_LONGEST_WORD:]
    found = (_C_NAME if language in C_LIKE else _NAME).search(line)
    if not found or len(found[0]) < _SHORTEST_PREFIX or is_member(line, found.start()):
        return "", []
    ordered, kinds = _sorted_names(language), names_for(language)
    own = ordered[bisect_left(ordered, found[0]) : bisect_left(ordered, f"{found[0]}~")]
    own.sort(key=lambda name: kinds[name] not in GPU_KINDS)
    return found[0], [Item(name, Sort.NAME, kinds[name], name) for name in own[: _MOST_ITEMS + 1]]


def _items(details: Mapping[str, str], prefix: str, sort: Sort, lead: str = "") -> list[Item]:
    own = (name for name in details if name.startswith(prefix))
    return [Item(name, sort, details[name], lead + name) for name in own]


@cache
def _mnemonics(dialect: str) -> Mapping[str, str]:
    is_ptx = dialect == Language.PTX
    return ptx_forms.mnemonics() if is_ptx else dict.fromkeys(gcn.mnemonics_starting(""), "")


@cache
def _registers() -> Mapping[str, str]:
    return {each.name: each.summary for each in all_registers()}


@cache
def _sorted_names(language: Language) -> list[str]:
    return sorted(names_for(language))
