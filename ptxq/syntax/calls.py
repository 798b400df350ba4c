"""Reads one call as people paste it: of an intrinsic in IR, of a function in C, or in MLIR."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from ptxq.model.span import Span
from ptxq.syntax.c.arguments import arguments_at
from ptxq.syntax.c.expressions import UNKNOWN, evaluate
from ptxq.syntax.c.lexer import lex
from ptxq.syntax.c.mentions import LAUNCH_VARIABLES
from ptxq.syntax.c.tokens import tokens
from ptxq.syntax.call_nodes import Argument, Call, call_of
from ptxq.syntax.ir.arguments import ir_call_at, leading_type
from ptxq.syntax.mlir_calls import FILECHECK_VALUE, operation_in

_FILECHECK_PREFIX = re.compile(r"\s*+(?:;|//)\s*+[A-Z][\w-]*+:")
_LOCAL = rf'{FILECHECK_VALUE}|%(?:[\w.$-]++|"[^"\n]*+")'
_IR_CALL = re.compile(
    rf"[\s+-]*+(?:(?P<result>{_LOCAL})\s*+=\s*+)?(?:(?:(?:\w*tail\s++)?call)\s(?P<type>[^@;]*+))?"
    r'(?(type)@"?|(?:@"?)?)(?P<name>(?:llvm\.|(?<=@)__(?:nv|ocml|ockl)_)[\w.$-]++)"?\s*+\('
)
_ORDERINGS = ("RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST")
_C_CONSTANTS = {"true": 1, "false": 0} | {
    f"__ATOMIC_{name}": value for value, name in enumerate(_ORDERINGS)
}

_C_CALL = re.compile(
    r"\s*+(?:return\b|(?:[\w:<>]++[\s*&]++)*?(?P<result>\*?[\w.]++(?>\[[^][]*+\])*+)\s*+[-+|&^*]?=)?"
    r"\s*+(?>\([\w\s*]++\)\s*+)*+(?:::)?(?P<name>[A-Za-z_]\w*+(?>::\w++)*+)\s*+(?:<[^;()]*>\s*+)?\("
)
_INNER_CALL = re.compile(r"(?<![\w.:])(?<!->)(?:nvcuda)?(?:::)?(?P<name>\w++(?>::\w++)*+)\s*+\(")
_NO_FUNCTIONS = frozenset({"asm", "__asm", "__asm__", "if", "while", "for", "switch", "call"})
_WIDENING_CAST = re.compile(r"\(\s*+(?>(?:unsigned|int|long|u?int(?:32|64)_t)\s*+)++\)")
_BY_SIGN = frozenset({">>", "/", "%", "<", ">", "<=", ">=", "==", "!="})
_RUN_TIME_VALUE = re.compile(
    rf"(?:{'|'.join(LAUNCH_VARIABLES)})\.[xyz](?>\s*+[-+*/%&|^]\s*+\w++)*+"
)


@lru_cache(maxsize=4096)
def call_in(text: str) -> Call | None:
    """The call that the text is, with or without an assignment before it.

    A declaration is none, nor is a name with nothing after it.
    """
    if prefix := _FILECHECK_PREFIX.match(text):
        text = " " * prefix.end() + text[prefix.end() :]
    if (found := _IR_CALL.match(text)) and not found["name"].startswith("llvm.mlir."):
        call = ir_call_at(text, found["name"], found.end() - 1)
        result_type = leading_type(found["type"] or "")
        return call._replace(result=found["result"] or "", result_type=result_type)
    if "." in text and (operation := operation_in(text)):
        return operation
    code = lex(text).code if "(" in text else ""
    if (found := _C_CALL.match(code)) and found["name"] not in _NO_FUNCTIONS:
        parenthesis = found.end() - 1
        if arguments_at(code, parenthesis) is None:
            # Of a line that is cut short, the last argument may be cut too.
            closers = ")" * (code.count("(") - code.count(")"))
            call = c_call_at(code + closers, found["name"], parenthesis)
            call = call._replace(arguments=call.arguments[:-1], is_whole=False)
        else:
            call = c_call_at(code, found["name"], parenthesis)
        # The lexer hid the strings, and left a character's value as 0.
        written = tuple(
            each if "'" not in each.span.of(text) else _c_argument(text, each.span)
            for each in call.arguments
        )
        shown = tuple(each._replace(text=each.span.of(text).strip()) for each in written)
        return call._replace(arguments=shown, result=found["result"] or "")
    return None


def calls_within(text: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each call in C, but for members and the one that `call_in` gives."""
    code = lex(text.replace("#define", " define")).code  # the lexer hides directives
    leading = _C_CALL.match(code)
    for found in _INNER_CALL.finditer(code):
        if leading and found.end() == leading.end():
            continue
        spans = arguments_at(code, found.end() - 1)
        end = (
            None if spans is None else (spans[-1].end if spans else code.find(")", found.end())) + 1
        )
        yield found["name"], text[found.start("name") : end].strip()


def c_call_at(code: str, name: str, parenthesis: int) -> Call:
    """In code that has no comments."""
    spans = arguments_at(code, parenthesis)
    arguments = [_c_argument(code, span) for span in spans or ()]
    return call_of("c", name, arguments, is_closed=spans is not None)


def c_value(text: str, of_name: Callable[[str], int | None] = lambda name: None) -> int | None:
    """Of an integer expression, where the widths of its types cannot matter."""
    words: list[str] = []
    for token in tokens(_WIDENING_CAST.sub("", text)):
        if token.kind == "name":
            known = _C_CONSTANTS[token.text] if token.text in _C_CONSTANTS else of_name(token.text)
            words += [UNKNOWN] if known is None else ["(", *"-" * (known < 0), str(abs(known)), ")"]
        else:
            words.append(token.text.replace("'", "") if token.kind == "number" else token.text)
    # `~0u >> 28` depends on the width and the sign, which the evaluation knows nothing of.
    if {"-", "~"}.intersection(words) and _BY_SIGN.intersection(words):
        return None
    value = evaluate(tuple(words))
    return None if value is None else int(value)


def _c_argument(code: str, span: Span) -> Argument:
    text = span.of(code).strip()
    value = c_value(text)
    is_variable = value is None and bool(_RUN_TIME_VALUE.fullmatch(text))
    return Argument(text, span, value, is_variable)
