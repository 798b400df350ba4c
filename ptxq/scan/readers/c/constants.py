"""The verdict on the constant arguments of a call of a GPU builtin."""

from functools import lru_cache

from ptxq.lookup.operands.callees import callees_named
from ptxq.lookup.operands.calls import CONSTANTS, verdict_of
from ptxq.model.kinds import Kind
from ptxq.model.operands import OperandVerdict
from ptxq.model.span import Span
from ptxq.scan.liveness import ALWAYS
from ptxq.scan.readers.c.program import Program
from ptxq.syntax.c.integer_types import bare_type, is_wide_type
from ptxq.syntax.c.lexer import closing_parenthesis, lex
from ptxq.syntax.c.mentions import Mention
from ptxq.syntax.c.typed_names import locals_named
from ptxq.syntax.call_nodes import Argument
from ptxq.syntax.calls import c_call_at, c_value

_DEEPEST_MACRO = 8
_NOT_KNOWN = OperandVerdict(unchecked=(CONSTANTS,))


def constants_verdict(program: Program, name: str, mention: Mention) -> OperandVerdict:
    if mention.parenthesis is None or not _has_constants(name):
        return OperandVerdict()
    call = c_call_at(program.source.code, name, mention.parenthesis)
    if not call.is_whole or not call.arguments:
        return _NOT_KNOWN
    # A pack or an unknown macro may stand for several arguments.
    if len(call.arguments) != len(callees_named(name)[0].parameters):
        return _NOT_KNOWN
    # A macro with several definitions gives each processor its own arguments.
    whole = Span(mention.span.start, call.arguments[-1].span.end)
    if [live for _, live in program.cases_of(whole)] != [ALWAYS]:
        return _NOT_KNOWN
    arguments = tuple(_resolved(program, each) for each in call.arguments)
    return verdict_of(call._replace(arguments=arguments))


@lru_cache(maxsize=4096)
def _has_constants(name: str) -> bool:
    return any(
        each.kind == Kind.CLANG and "_Constant" in each.prototype for each in callees_named(name)
    )


def _resolved(program: Program, argument: Argument) -> Argument:
    if argument.value is not None:
        return argument
    offset = argument.span.start
    value = c_value(argument.text, lambda name: _macro_value(program, name, offset, 0))
    is_variable = argument.is_variable or _is_parameter(program, argument.text, offset)
    return argument._replace(value=value, is_variable=value is None and is_variable)


def _macro_value(program: Program, name: str, offset: int, depth: int) -> int | None:
    """Macros that are only numbers and arithmetic have not been expanded."""
    states = program.context.own_states(name, program.place_of(Span(offset, offset)).start)
    if not states or depth > _DEEPEST_MACRO:
        return None
    bodies = {each.definition and each.definition.body for each, _ in states.alternatives}
    if len(bodies) != 1 or not (body := lex(bodies.pop() or "").code.strip()):
        return None
    # Without parentheses, an operator next to the name may bind a part of it.
    is_one_operand = body.isalnum() or body.isidentifier() or _is_enclosed(body)
    if not is_one_operand:
        return None
    return c_value(body, lambda inner: _macro_value(program, inner, offset, depth + 1))


def _is_enclosed(body: str) -> bool:
    return body[0] == "(" and closing_parenthesis(body, 0, len(body) + 1) == len(body)


def _is_parameter(program: Program, text: str, offset: int) -> bool:
    """An integer that the function takes is no constant, whatever its callers pass."""
    code, scope = program.source.code, program.source.scopes.at(offset)
    if not text.isidentifier() or text in scope.template_parameters:
        return False
    found = list(locals_named(text, code, scope, offset))
    return bool(found) and all(
        scope.name_start < each.span.start < scope.body
        and each.meaning is not None
        and is_wide_type(bare_type(each.meaning.of(code))) is not None
        for each in found
    )
