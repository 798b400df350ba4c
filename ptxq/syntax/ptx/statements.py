"""Parses one statement of PTX, and finds the next after a bad one."""

import re

from ptxq.model.span import Span
from ptxq.syntax.cursor import ParseError
from ptxq.syntax.nodes import GAP, PLACEHOLDER, Gap, Label
from ptxq.syntax.ptx.directives import KEYWORDS, DirectiveParser, terminator
from ptxq.syntax.ptx.lexer import FLAGS, FRACTION, TRIVIA, cursor_at
from ptxq.syntax.ptx.nodes import (
    DATA_DIRECTIVES,
    FUNCTION_KINDS,
    LINKAGES,
    Block,
    End,
    Error,
    Guard,
    Instruction,
    Operand,
    Preprocessor,
    Statement,
)
from ptxq.syntax.ptx.operands import OperandParser, is_selector

# `ld.v%1.f32` has a placeholder in its opcode, but `add.s32%0,%1,%2` has none.
_OPCODE_PART = re.compile(rf"\.?(?>(?:::)?(?:[\w{GAP}]++|{PLACEHOLDER}(?!\s*+[,|])))++", FLAGS)
_AFTER_OPCODE = re.compile(r"[\s\[{(%;/}.]|\Z")
_MODIFIER = re.compile(rf"(?!{FRACTION})\.\w++", FLAGS)
# What shows that a gap at a statement's start is an opcode.
_OPERANDS = re.compile(
    rf"{TRIVIA}(?:[%\[(\d]|(?:\{{\s*+)?(?:[\w$%{GAP}]++\s*+[,|]|%))",
    FLAGS,
)


class StatementParser:
    def __init__(self, text: str, start: int = 0) -> None:
        self.cursor = cursor_at(text, start)
        self._operands = OperandParser(self.cursor, in_instruction=True)
        self._directives = DirectiveParser(self.cursor)

    def statement(self) -> Statement | None:
        """The next one. Of a block, a function or a section, only what stands up to its `{`."""
        cursor = self.cursor
        while cursor.accept(";"):
            pass
        start = cursor.start
        if cursor.kind == "end":
            return None
        if cursor.kind == "line":
            return Preprocessor(cursor.take(), cursor.since(start))
        if cursor.accept("{"):
            return Block((), False, cursor.since(start))
        if cursor.accept("}"):
            return End(cursor.since(start))
        try:
            if cursor.kind == "dotted":
                return self._directives.statement()
            return self._label() or self._gap() or self._instruction()
        except ParseError as error:
            span = self._skip(start, error)
            if GAP in (text := span.of(cursor.source)):
                return Gap(text, span)
            return Error(error.message, text, None, error.span, span)

    def _label(self) -> Label | None:
        cursor, start = self.cursor, self.cursor.start
        if cursor.kind not in ("name", "placeholder"):
            return None
        name = cursor.take()
        if cursor.text == ":" and not cursor.source.startswith("::", cursor.start):
            cursor.advance()
            return Label(name, cursor.since(start))
        cursor.seek(start)
        return None

    def _gap(self) -> Gap | None:
        """One that stands for whole statements, as far as the text after it shows."""
        cursor, start = self.cursor, self.cursor.start
        if cursor.kind == "placeholder":  # nvcc's "C" constraint supplies text
            length = len(cursor.text)
        elif not (length := len(cursor.text) - len(cursor.text.lstrip(GAP))):
            return None
        cursor.seek(start + length)
        is_modified = cursor.kind == "dotted" and cursor.text not in KEYWORDS - DATA_DIRECTIVES
        if is_modified or _OPERANDS.match(cursor.source, start + length):
            cursor.seek(start)
            return None
        span = cursor.since(start)
        return Gap(span.of(cursor.source), span)

    def _instruction(self) -> Instruction | Error:
        cursor, start = self.cursor, self.cursor.start
        guard = self._guard()
        opcode, opcode_span = self._opcode()
        operands: list[Operand] = []
        read_to = cursor.last_end
        try:
            while cursor.accept(",") if operands else cursor.text not in (";", "}", ""):
                operand = self._operand(opcode, is_first=not operands)
                operands.append(operand)
                read_to = cursor.last_end
            is_terminated = terminator(cursor)
        except ParseError as error:
            span = self._skip(start, error)
            text = span.of(cursor.source)
            is_terminated = text.endswith(";")
            if rest := self._rest(Span(read_to, span.end - is_terminated)):
                operands.append(rest)
            partial = Instruction(guard, opcode, tuple(operands), is_terminated, opcode_span, span)
            if GAP in text:
                return partial
            is_word = _AFTER_OPCODE.match(cursor.source, opcode_span.end)
            return Error(error.message, text, partial if is_word else None, error.span, span)
        span = cursor.since(start)
        return Instruction(guard, opcode, tuple(operands), is_terminated, opcode_span, span)

    def _guard(self) -> Guard | None:
        cursor, start = self.cursor, self.cursor.start
        if not cursor.accept("@"):
            return None
        is_negated = cursor.accept("!")
        return Guard(self._operands.name(), is_negated, cursor.since(start))

    def _opcode(self) -> tuple[str, Span]:
        cursor, start = self.cursor, self.cursor.start
        parts: list[str] = []
        is_word = cursor.kind in ("name", "placeholder")
        is_part = is_word and cursor.text[0] != "_" and "$" not in cursor.text
        while is_part and (part := _OPCODE_PART.match(cursor.source, cursor.start)):
            parts.append(part[0])
            cursor.seek(part.end())
            is_part = cursor.kind == "dotted"
        if not parts:
            raise cursor.expected("a statement")
        return "".join(parts), cursor.since(start)

    def _operand(self, opcode: str, is_first: bool) -> Operand:
        if opcode.partition(".")[0] == "call":
            return self._operands.call_operand()
        return self._operands.destination() if is_first else self._operands.expression()

    def _rest(self, span: Span) -> Gap | None:
        """The operands that could not be read."""
        text = span.of(self.cursor.source).lstrip(", \t\r\n")
        start, text = span.end - len(text), text.rstrip()
        return Gap(text, Span(start, start + len(text))) if text else None

    def _skip(self, start: int, error: ParseError) -> Span:
        """Goes past the `;` of a bad statement, or up to what surely starts another."""
        cursor = self.cursor
        cursor.seek(start)
        has_body = cursor.text in FUNCTION_KINDS | LINKAGES
        braces = parentheses = 0
        while cursor.kind != "end":
            if cursor.start > start and cursor.start >= error.span.start:
                if cursor.text == "}" and braces <= 0:
                    break
                if cursor.text == "{" and has_body:
                    break
                if not (has_body and parentheses > 0) and self._starts_statement(error):
                    break
            text = cursor.take()
            if text == ";":
                break
            has_body = has_body and text != "="
            braces += (text == "{") - (text == "}")
            parentheses += (text == "(") - (text == ")")
        return cursor.since(start)

    def _starts_statement(self, error: ParseError) -> bool:
        cursor = self.cursor
        if cursor.text == "@" or cursor.kind == "line":
            return True
        if cursor.start == cursor.last_end:
            return False
        if cursor.kind == "dotted":
            return cursor.text in KEYWORDS - DATA_DIRECTIVES
        if cursor.kind != "name" or not cursor.text[0].isalpha():
            return False
        if modifier := _MODIFIER.match(cursor.source, cursor.end):
            return not is_selector(modifier[0])
        is_cause = cursor.start == error.span.start
        return is_cause and "\n" in cursor.source[cursor.last_end : cursor.start]
