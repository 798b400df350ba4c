"""Parses PTX's operands and constant expressions."""

import re
import struct

from ptxq.model.span import Span
from ptxq.syntax.cursor import Cursor
from ptxq.syntax.nodes import GAP, Float, Gap, Integer, Placeholder, String, placeholder
from ptxq.syntax.ptx.lexer import cursor_at
from ptxq.syntax.ptx.nodes import (
    Address,
    Application,
    Arguments,
    Binary,
    Conditional,
    Element,
    Operand,
    Pair,
    Parenthesized,
    Sink,
    Symbol,
    Unary,
    Vector,
)
from ptxq.syntax.trees import Deferred

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {each: level for level, row in enumerate(_LEVELS, 1) for each in row.split()}
_NUMBER = re.compile(
    r"(?:(?P<decimal>[1-9]\d*)|(?P<octal>0[0-7]*)|(?P<prefixed>0[xX][\da-fA-F]+|0[bB][01]+))U?"
    r"|(?P<bits>0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16})"
    r"|(?P<real>(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][+-]?\d+)?)"
)
COMMON_NUMBER = r"(?:0f[\dA-F]{8}|0d[\dA-F]{16}|-?(?:[1-9]\d{0,20}+|0x[\da-fA-F]{1,16}+|0)U?+)"
_TABLE = re.compile(rf"\{{\s*+{COMMON_NUMBER}(?>,\s*+{COMMON_NUMBER}){{16,}}+\s*+\}}", re.ASCII)
_RESULTS = (Symbol, Sink, Placeholder, Vector, Gap)
_SELECTOR = re.compile(rf"\.(?:[xyzwrgba]|[bh]\d+|.*[%{GAP}].*)")


def is_selector(dotted: str) -> bool:
    """Whether `name.dotted` is an operand, rather than the next opcode."""
    return bool(_SELECTOR.fullmatch(dotted))


class OperandParser:
    """Only instructions have suffixes: in `.b64 label .b8 1`, the `.b8` starts a statement."""

    def __init__(self, cursor: Cursor, in_instruction: bool) -> None:
        self._cursor, self._in_instruction = cursor, in_instruction

    def destination(self) -> Operand:
        """The first operand of an instruction, where `|` joins two results."""
        found = self.expression()
        if not isinstance(found, Binary) or found.operator != "|":
            return found
        is_pair = isinstance(found.left, _RESULTS) and isinstance(found.right, _RESULTS)
        return Pair(found.left, found.right, found.span) if is_pair else found

    def call_operand(self) -> Operand:
        cursor, start = self._cursor, self._cursor.start
        if cursor.accept("("):
            return Arguments(self.items(")"), cursor.since(start))
        return self.expression()

    def expressions(self, depth: int = 0) -> tuple[Operand, ...]:
        cursor, found = self._cursor, list[Operand]()
        before = most = cursor.operators
        while not found or cursor.accept(","):
            cursor.operators = before  # a longer list is no deeper
            found.append(self.expression(depth))
            most = max(most, cursor.operators)
        cursor.operators = most
        return tuple(found)

    def items(self, closing: str, depth: int = 0) -> tuple[Operand, ...]:
        found = () if self._cursor.text == closing else self.expressions(depth)
        self._cursor.expect(closing)
        return found

    def expression(self, depth: int = 0) -> Operand:
        cursor, start = self._cursor, self._cursor.start
        if not depth:
            cursor.operators = 0
        found = self._binary(1, depth)
        if cursor.accept("?"):
            if_true = self.expression(depth + 1)
            cursor.expect(":")
            return Conditional(found, if_true, self.expression(depth + 1), cursor.since(start))
        if not self._in_instruction and cursor.accept("="):  # a field of a sampler
            return Binary("=", found, self.expression(depth + 1), cursor.since(start))
        return found

    def _binary(self, lowest: int, depth: int) -> Operand:
        cursor, start = self._cursor, self._cursor.start
        found = self.unary(depth)
        while (level := _PRECEDENCE.get(cursor.text, 0)) >= lowest:
            cursor.count_operator()
            operator = cursor.take()
            found = Binary(operator, found, self._binary(level + 1, depth + 1), cursor.since(start))
        return found

    def unary(self, depth: int = 0) -> Operand:
        cursor, start = self._cursor, self._cursor.start
        cursor.check_depth(depth)
        if cursor.kind != "mark":
            return self._word(depth)
        if cursor.text in ("-", "+", "!", "~"):
            operator, operand = cursor.take(), self.unary(depth + 1)
            span = cursor.since(start)
            if operator == "-" and isinstance(operand, Integer) and operand.text[0] != "-":
                return Integer(-operand.value, f"-{operand.text}", span)
            if operator == "-" and isinstance(operand, Float) and operand.text[0] != "-":
                return Float(-operand.value, f"-{operand.text}", span)
            return Unary(operator, operand, span)
        # An initialiser may hold megabytes of numbers.
        if cursor.text == "{" and (table := _TABLE.match(cursor.source, start)):
            cursor.seek(table.end())
            return Vector(Deferred(_table, cursor.source, start + 1), cursor.since(start))
        if cursor.accept("{"):
            return Vector(self.items("}", depth + 1), cursor.since(start))
        if cursor.accept("["):
            return self._address(start, depth + 1)
        if not cursor.accept("("):
            raise cursor.expected("an operand")
        if cursor.text in (".s64", ".u64"):
            cast = f"({cursor.take()})"
            cursor.expect(")")
            return Unary(cast, self.unary(depth + 1), cursor.since(start))
        inner = self.expression(depth + 1)
        cursor.expect(")")
        return Parenthesized(inner, cursor.since(start))

    def _address(self, start: int, depth: int) -> Address:
        cursor, base_start = self._cursor, self._cursor.start
        base = self.name() if cursor.kind in ("name", "placeholder") else None
        offset = None
        if base and cursor.accept("+"):
            offset = self.expression(depth)
        elif not base or cursor.text not in (",", "]"):
            cursor.seek(base_start)
            base = None
        whole = base or self.expression(depth)
        parts = self.expressions(depth) if cursor.accept(",") else ()
        cursor.expect("]")
        suffix = cursor.take() if cursor.text == ".unified" else ""
        return Address(whole, offset, parts, suffix, cursor.since(start))

    def _word(self, depth: int) -> Operand:
        cursor, start, text = self._cursor, self._cursor.start, self._cursor.text
        found: Operand
        if cursor.kind == "number":
            found = self.number()
        elif text == "_":
            cursor.advance()
            return Sink(cursor.since(start))
        elif cursor.kind in ("name", "placeholder"):
            found = self.name()
        elif cursor.kind == "string" and len(text) > 1 and text.endswith('"'):
            return String(cursor.take()[1:-1], cursor.since(start))
        elif cursor.kind == "dotted" and not self._in_instruction:  # a section or an attribute
            found = Symbol(cursor.take(), "", cursor.since(start))
        else:
            raise cursor.expected("an operand")
        if cursor.kind != "mark":
            return found
        if not self._in_instruction and cursor.accept("("):
            return Application(text, self.items(")", depth + 1), cursor.since(start))
        if isinstance(found, Symbol | Placeholder | Gap) and cursor.accept("["):
            subscript = self.expression(depth + 1)
            cursor.expect("]")
            return Element(found, subscript, cursor.since(start))
        return found

    def name(self) -> Symbol | Placeholder | Gap:
        cursor, start, kind = self._cursor, self._cursor.start, self._cursor.kind
        # A bare `%` only declares registers, as in `%<4>`.
        if kind not in ("name", "placeholder") or cursor.text == "%":
            raise cursor.expected("a name")
        text, suffix = cursor.take(), ""
        if self._in_instruction and cursor.kind == "dotted":
            if text[0] != "%" and GAP not in text and not is_selector(cursor.text):
                cursor.seek(start)
                raise cursor.expected("an operand")
            suffix = cursor.take()
        span = cursor.since(start)
        if GAP in text or GAP in suffix:
            return Gap(text + suffix, span)
        if kind == "placeholder":
            return placeholder(text, suffix, span)
        return Symbol(text, suffix, span)

    def number(self) -> Integer | Float | Gap:
        cursor = self._cursor
        text, span = cursor.text, Span(cursor.start, cursor.end)
        if GAP in text or "%" in text:
            return Gap(cursor.take(), span)
        cursor.check_number()
        if not (found := _NUMBER.fullmatch(text)):
            raise cursor.expected("a number")
        cursor.advance()
        if found["bits"]:
            bits = bytes.fromhex(text[2:])
            return Float(struct.unpack(">f" if len(bits) == 4 else ">d", bits)[0], text, span)
        if found["real"]:
            return Float(float(text), text, span)
        return Integer(int(text.removesuffix("U"), 8 if found["octal"] else 0), text, span)


def _table(text: str, start: int) -> tuple[Operand, ...]:
    return OperandParser(cursor_at(text, start), in_instruction=False).expressions()
