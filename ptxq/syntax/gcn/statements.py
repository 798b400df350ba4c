"""Parses one line of AMD assembly."""

import re
from collections.abc import Iterator

from ptxq.model.span import Span
from ptxq.syntax.cursor import ParseError
from ptxq.syntax.gcn.lexer import BLOCK_COMMENT, FLAGS, STRING, cursor_at
from ptxq.syntax.gcn.nodes import (
    Assignment,
    Comment,
    Directive,
    Encoding,
    Error,
    Instruction,
    Metadata,
    Modifier,
    Operand,
    Register,
    Slot,
    Statement,
)
from ptxq.syntax.gcn.operands import OperandParser
from ptxq.syntax.nodes import GAP, Gap, Label, is_open

_LINE_ENDS = ("newline", "comment", "end")
_METADATA_ENDS = {
    ".amdgpu_metadata": ".end_amdgpu_metadata",
    ".amdgpu_pal_metadata": ".end_amdgpu_pal_metadata",
    ".amd_amdgpu_hsa_metadata": ".end_amd_amdgpu_hsa_metadata",
    ".amd_kernel_code_t": ".end_amd_kernel_code_t",
}
_ARGUMENT = re.compile(rf'(?>[^\n;/"\\]++|{STRING}|{BLOCK_COMMENT}|\\\r?\n|\\|/(?!/))*+', FLAGS)
_STRING_OR_COMMENT = re.compile(rf"({STRING})|{BLOCK_COMMENT}|\\\r?\n", FLAGS)
_PREPROCESSOR = re.compile(
    r"#[ \t]*+((?:el)?if(?:n?def)?|else|endif|define|undef|include|pragma|error|line)\b"
)
_ENCODING = re.compile(r"([\dA-Fa-f]{6,16}):((?> [\dA-Fa-f]{2,8}\b)++)(.*)", FLAGS)
_OBJDUMP_LINE = re.compile(
    r"(?:[\da-f]{8,16} )?<(?P<label>[^\n]+)>:|Disassembly of section [^\n]*+"
    r"|(?!//)[^\s;#:]++:[ \t]++file format [^\n]*+|\.\.\.(?=\r?\n)"
)


class LineParser:
    def __init__(self, text: str, start: int = 0) -> None:
        self.cursor = cursor_at(text, start)
        self._operands = OperandParser(self.cursor)

    def line(self) -> Iterator[Statement]:
        cursor = self.cursor
        if found := _OBJDUMP_LINE.match(cursor.source, cursor.start):
            cursor.seek(found.end())
            span = Span(*found.span())
            yield Label(found["label"], span) if found["label"] else Comment(found[0].strip(), span)
        elif found := _PREPROCESSOR.match(cursor.source, cursor.start):
            yield self._directive(f"#{found[1]}", Span(*found.span()))
        while cursor.kind not in _LINE_ENDS:
            yield from self.statement()
        if cursor.kind == "comment":
            yield comment(cursor.text, cursor.start)
            cursor.advance()
        cursor.advance()

    def statement(self) -> Iterator[Statement]:
        """One, or the two halves of a dual issue."""
        cursor, kind = self.cursor, self.cursor.kind
        span, word = Span(cursor.start, cursor.end), cursor.text
        rest = word.lstrip(GAP)
        # A gap before a whole mnemonic or directive stands for statements.
        if rest != word and ("_" in rest[1:] or rest[:1] == ".") and rest[0] != "_":
            cursor.seek(span.end - len(rest))
            yield Gap(word.removesuffix(rest), cursor.since(span.start))
            return
        cursor.advance()
        try:
            if kind != "mark" and cursor.accept(":"):
                yield Label(word, cursor.since(span.start))
            elif kind not in ("name", "placeholder"):
                raise ParseError(f"expected a statement, found `{word[:40]}`", span)
            elif cursor.accept("="):
                value = self._operands.expression()
                if cursor.kind not in _LINE_ENDS:
                    raise cursor.expected("the end of the line")
                yield Assignment(word, value, cursor.since(span.start))
            elif word in _METADATA_ENDS:
                yield self._metadata(word, span)
            elif word[0] == ".":
                yield self._directive(word, span)
            elif not rest and cursor.kind in _LINE_ENDS:
                yield Gap(word, span)
            else:
                yield self._instruction(word, span, "")
                if cursor.accept("::"):
                    span = Span(cursor.start, cursor.end)
                    if cursor.kind != "name":
                        span = Span(cursor.last_end - 2, cursor.last_end)
                        raise cursor.expected("a mnemonic")
                    yield self._instruction(cursor.take(), span, "y")
        except ParseError as error:
            span = self._skip(span.start)
            text = span.of(cursor.source)
            is_gap = GAP in text
            yield Gap(text, span) if is_gap else Error(error.message, text, None, error.span, span)

    def _instruction(self, mnemonic: str, mnemonic_span: Span, slot: Slot) -> Instruction | Error:
        cursor, start = self.cursor, mnemonic_span.start
        operands: list[Operand] = []
        modifiers: list[Modifier] = []
        follows_operand, failure = False, None
        is_word = cursor.start > cursor.last_end or cursor.kind in _LINE_ENDS
        while cursor.kind not in _LINE_ENDS and cursor.text != "::":
            item_start = cursor.start
            try:
                item = self._operands.item(follows_operand)
            except ParseError as error:
                failure, rest = error, self._skip(item_start, "::")
                item = Gap(rest.of(cursor.source), rest)
            # After an image's data, address and descriptor, `a16` is no register.
            is_late = len(operands) >= 3 and mnemonic.startswith(("image_", "bvh"))
            if is_late and isinstance(item, Register) and item.text == "a16":
                item = Modifier(item.text, None, item.span)
            if isinstance(item, Modifier):
                modifiers.append(item)
            else:
                operands.append(item)
            follows_operand = not cursor.accept(",")
        slot = slot or ("x" if cursor.text == "::" else "")
        span = cursor.since(start)
        found = Instruction(mnemonic, tuple(operands), tuple(modifiers), slot, mnemonic_span, span)
        if not failure:
            return found
        text = span.of(cursor.source)
        if GAP in text or "\\" in text or is_open(mnemonic):
            return found
        return Error(failure.message, text, found if is_word else None, failure.span, span)

    def _directive(self, name: str, name_span: Span) -> Directive:
        found = _ARGUMENT.match(self.cursor.source, name_span.end)
        assert found
        self.cursor.seek(found.end())
        argument = _STRING_OR_COMMENT.sub(lambda each: each[1] or " ", found[0]).strip()
        end = name_span.end + len(found[0].rstrip())
        return Directive(name, argument, Span(name_span.start, end))

    def _metadata(self, name: str, name_span: Span) -> Metadata:
        cursor, closing = self.cursor, _METADATA_ENDS[name]
        place = cursor.source.find(closing, name_span.end)
        cursor.seek(len(cursor.source) if place < 0 else place + len(closing))
        span = cursor.since(name_span.start)
        return Metadata(name, span.of(cursor.source).rstrip(), span)

    def _skip(self, start: int, stop: str = "\n") -> Span:
        while self.cursor.kind not in _LINE_ENDS and self.cursor.text != stop:
            self.cursor.advance()
        return self.cursor.since(start)


def comment(text: str, start: int) -> Comment | Encoding:
    span = Span(start, start + len(text.rstrip()))
    if not text.startswith("//"):
        return Comment(text[1:].strip(), span)
    if found := _ENCODING.fullmatch(text := text[2:].strip()):
        return Encoding(int(found[1], 16), tuple(found[2].split()), found[3].strip(), span)
    return Comment(text, span)
