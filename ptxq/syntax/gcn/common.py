"""Reads the lines that make up most of a compiler's output with one match each.

The pattern takes only what the full parser takes, and the nodes are the same. Their operands
and modifiers are left to the full parser, for when they are looked at.
"""

import re
from collections.abc import Generator, Sequence

from ptxq.model.span import Span
from ptxq.syntax.gcn.lexer import FLAGS
from ptxq.syntax.gcn.nodes import Directive, Instruction, Modifier, Operand, Statement
from ptxq.syntax.gcn.statements import LineParser, comment
from ptxq.syntax.trees import Deferred

_DECIMAL = r"(?:[1-9]\d{0,20}+|0)"
_NUMBER = rf"-?(?:0x[\da-f]{{1,16}}+|{_DECIMAL}(?>\.\d{{1,20}}+)?+)"
_REGISTER = rf"[vsa](?:\d{{1,3}}+(?>\.[lh])?+|\[{_DECIMAL}:{_DECIMAL}\])"
_OPERAND = (
    rf"(?:-?{_REGISTER}|{_NUMBER}|(?:vcc|exec)(?>_lo|_hi)?+|off|null|m0|-?\|{_REGISTER}\|"
    r"|\.L\w++|[A-Z_]\w*+(?>@\w++)*+(?>\+[1-9]\d?)?+)"
)
_COUNTER = rf"(?:[a-z]+cnt|inst[a-z]++[01]?|depctr_\w++)\((?:{_DECIMAL}|[A-Z]\w*+)\)"
_MODIFIER = (
    rf"(?:[a-z]{{2}}[a-z_]*+[01]?:(?:{_NUMBER}|[A-Z]\w*+|\[\d(?>,\d)*+\])"
    r"|glc|slc|dlc|sc[01]|nt|offen|clamp)"
)
_LINE = re.compile(
    rf"""[ \t]*+(?:
      (?P<mnemonic>[a-z]\w*+)
      (?>[ ](?:{_COUNTER}(?>[ ](?>\|[ ])?+{_COUNTER}){{0,8}}+|{_OPERAND}(?>,[ ]{_OPERAND})*+))?+
      (?P<modifiers>(?>[ ]{_MODIFIER})*+)
    | (?P<directive>\.(?!amd_|amdgpu_)[a-z]\w*+)
      (?>[ \t]++(?P<argument>[\w.][\w.,@()+-]*+(?>[ ][\w.,@()+-]++)*+))?+
    )?[ \t]*+(?P<comment>(?:;|//)[^\n]*+)?\n""",
    FLAGS | re.VERBOSE,
)


def common_lines(text: str, position: int) -> Generator[Statement, None, int]:
    """The statements of those that follow one another from `position` on. Returns their end."""
    # A named tuple's own constructor is a Python function, and takes twice as long.
    match, new = _LINE.match, tuple.__new__
    while found := match(text, position):
        position = found.end()
        if mnemonic := found["mnemonic"]:
            name_span = new(Span, found.span("mnemonic"))
            start = name_span[0]
            operands = Deferred(_operands, text, start)
            modifiers = Deferred(_modifiers, text, start) if found["modifiers"] else ()
            span = new(Span, (start, found.end("modifiers")))
            yield new(Instruction, (mnemonic, operands, modifiers, "", name_span, span))
        elif name := found["directive"]:
            end = found.end("argument" if found["argument"] else "directive")
            yield Directive(name, found["argument"] or "", Span(found.start("directive"), end))
        if remark := found["comment"]:
            yield comment(remark, found.start("comment"))
    return position


def _instruction(text: str, start: int) -> Instruction:
    found = next(LineParser(text, start).statement())
    assert isinstance(found, Instruction)
    return found


def _operands(text: str, start: int) -> Sequence[Operand]:
    return _instruction(text, start).operands


def _modifiers(text: str, start: int) -> Sequence[Modifier]:
    return _instruction(text, start).modifiers
