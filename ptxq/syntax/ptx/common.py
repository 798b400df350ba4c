"""Reads the statements that make up most of a compiler's output with one match each.

The pattern takes only what the full parser takes, and the nodes are the same. Their operands
are left to the full parser, for when they are looked at.
"""

import re
from collections.abc import Generator, Sequence

from ptxq.model.span import Span
from ptxq.syntax.nodes import Label
from ptxq.syntax.ptx.lexer import FLAGS, TRIVIA
from ptxq.syntax.ptx.nodes import Directive, Guard, Instruction, Operand, Statement, Symbol
from ptxq.syntax.ptx.operands import COMMON_NUMBER
from ptxq.syntax.ptx.statements import StatementParser
from ptxq.syntax.trees import Deferred

_NAME = r"(?:%[A-Za-z_]|[A-Za-z$]|_[\w$])[\w$]*+"
_ATOM = rf"(?:{_NAME}(?>\.[xyzw])?+|{COMMON_NUMBER})"
_OPERAND = (
    rf"(?:{_ATOM}(?>\|{_NAME})?+|\[{_NAME}(?>\+{COMMON_NUMBER})?+\]"
    rf"|\{{\s*+{_ATOM}(?>,\s*+{_ATOM})*+\s*+\}})"
)
_POSITION = r"(?:[ \t]++(?:[1-9]\d{0,9}+|0)){3}"
_STATEMENT = re.compile(
    rf"""{TRIVIA}(?:
      (?:@(?P<negation>!?)(?P<predicate>{_NAME})\s++)?
      (?P<opcode>[a-z]\w*+(?>\.(?:[A-Za-z]|\d++[dx])\w*+(?>::\w++)*+)*+)
      (?>\s++{_OPERAND}(?>,\s*+{_OPERAND})*+)?+\s*+(?P<instruction>;)
    | (?P<label>{_NAME}):(?!:)
    | (?P<directive>\.(?:loc|b8|b16|b32|b64))(?:
          (?<=loc){_POSITION}
          (?>,\ function_name\ {_NAME}(?>\+{COMMON_NUMBER})?+,\ inlined_at{_POSITION})?+
        | (?<!loc)[ \t]++(?:{_NAME}|{COMMON_NUMBER})(?>,\s*+{COMMON_NUMBER})*+
      )(?=\s{TRIVIA}[.\w$@}}])
    )""",
    FLAGS | re.VERBOSE,
)


def common_statements(
    text: str, position: int, depth: int
) -> Generator[tuple[int, Statement], None, int]:
    """Those that follow one another from `position` on. Returns where they end."""
    # A named tuple's own constructor is a Python function, and takes twice as long.
    match, new = _STATEMENT.match, tuple.__new__
    while found := match(text, position):
        position, kind = found.end(), found.lastgroup
        if kind == "instruction":
            opcode_span = new(Span, found.span("opcode"))
            guard = _guard(found) if found["predicate"] else None
            start = (guard.span if guard else opcode_span)[0]
            operands = Deferred(_operands, text, opcode_span[0])
            span = new(Span, (start, position))
            yield (
                depth,
                new(Instruction, (guard, found["opcode"], operands, True, opcode_span, span)),
            )
        elif kind == "label":
            yield depth, Label(found["label"], Span(found.start("label"), position))
        else:
            start = found.start("directive")
            arguments, span = Deferred(_operands, text, start), new(Span, (start, position))
            yield depth, new(Directive, (found["directive"], arguments, False, span))
    return position


def _guard(found: re.Match[str]) -> Guard:
    predicate = Symbol(found["predicate"], "", Span(*found.span("predicate")))
    span = Span(found.start("negation") - 1, predicate.span.end)
    return Guard(predicate, bool(found["negation"]), span)


def _operands(text: str, start: int) -> Sequence[Operand]:
    statement = StatementParser(text, start).statement()
    assert isinstance(statement, Instruction | Directive)
    return statement.operands if isinstance(statement, Instruction) else statement.arguments
