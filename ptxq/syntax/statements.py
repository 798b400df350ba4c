"""The one reading of assembly that a user pasted, or that an inline statement holds."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ptxq.syntax.dialects import Dialect, dialect_of
from ptxq.syntax.gcn import nodes as gcn
from ptxq.syntax.inline.nodes import InlineAssembly
from ptxq.syntax.inline.template import Template, verbatim
from ptxq.syntax.ptx import nodes as ptx
from ptxq.syntax.trees import with_spans

Instruction: TypeAlias = ptx.Instruction | gcn.Instruction
Error: TypeAlias = ptx.Error | gcn.Error

_LOOKALIKES = str.maketrans("\u2018\u2019\u201c\u201d\ufeff\u00a0\u200b", "''\"\"   ")
_FENCE = re.compile(r"```(?:[\w+]*+[ \t]*+(?=\r?\n))?")
# A compiler's excerpt has `12 |` before each line, and `| ^~~~` under it.
_MARGIN = re.compile(r"^[ \t]*+(?:\d++ \||\|[^\n]*+|[~^][ ~^]*+$)", re.MULTILINE)
_KEYWORD = re.compile(
    r"\b(?:(?P<mlir>llvm\.inline_asm|nvvm\.inline_ptx|asm_string|ptxCode)\b"
    r"|(?P<rust>(?:global_|naked_)?asm\s*+!\s*+[(\[{])"
    r'|(?P<ir>(?:module )?asm(?>\s++(?:sideeffect|alignstack|inteldialect|unwind))*+\s*+")'
    r"|(?P<c>(?:asm|__asm|__asm__)\b))"
)
_LITERAL = re.compile(r'\s*+(?:u8|[uUL])?R?"')
_TEMPLATE_SIGN = re.compile(r"\\|%[\d%\[]|\$[\d{]")
# A `\name` after a space is an argument of an assembler's macro.
_C_TEMPLATE = re.compile(r"%%|%\[|%n\d|\\[nt](?!\w)|(?<![\s,\[:+])\\[nt]")
_IR_TEMPLATE = re.compile(r"(?<![\w$])\$[\d{]|\\0[A9]")


class Reading(NamedTuple):
    """All spans are in the user's text."""

    dialect: Dialect
    instructions: tuple[Instruction, ...]  # those of `errors` too, as far as they could be read
    errors: tuple[Error, ...]
    is_inline: bool
    assemblies: tuple[InlineAssembly, ...]
    statements: tuple[ptx.Statement | gcn.Statement, ...] = ()  # flat; none of `assemblies`


def read(text: str) -> Reading:
    """Lines of PTX or AMD assembly, or inline statements, whole or cut short."""
    text = _unwrapped(text)
    assemblies = tuple(_assemblies(text))
    if not assemblies and _LITERAL.match(text):
        assemblies = (_literals(text),)
    if assemblies:
        readings = [read_assembly(each) for each in assemblies]
        return Reading(
            next((each for each in readings if each.instructions), readings[0]).dialect,
            tuple(found for each in readings for found in each.instructions),
            tuple(found for each in readings for found in each.errors),
            True,
            assemblies,
        )
    if template := _bare_template(text):
        return _mapped(template)
    return _plain(text)


@lru_cache(maxsize=16)
def read_assembly(assembly: InlineAssembly) -> Reading:
    """The instructions of one inline statement."""
    return _mapped(assembly.template)._replace(assemblies=(assembly,))


@lru_cache(maxsize=16)  # a statement is read alone, and again within its `asm`
def _plain(text: str) -> Reading:
    dialect = dialect_of(text)
    statements: list[ptx.Statement | gcn.Statement]
    if dialect == "ptx":
        from ptxq.syntax.ptx.parser import stream as ptx_stream

        statements = [statement for _, statement in ptx_stream(text)]
    else:
        from ptxq.syntax.gcn.parser import stream as gcn_stream

        statements = list(gcn_stream(text))
    return _reading(dialect, tuple(statements), is_inline=False)


def _reading(
    dialect: Dialect, statements: tuple[ptx.Statement | gcn.Statement, ...], is_inline: bool
) -> Reading:
    errors = tuple(each for each in statements if isinstance(each, Error))
    found = (each.instruction if isinstance(each, Error) else each for each in statements)
    instructions = tuple(each for each in found if isinstance(each, Instruction))
    return Reading(dialect, instructions, errors, is_inline, (), statements)


def _mapped(template: Template) -> Reading:
    own = _plain(template.text)
    return _reading(own.dialect, with_spans(own.statements, template.source_span), is_inline=True)


def _unwrapped(text: str) -> str:
    """Blanks what is around the code, and keeps every offset."""
    text = text.translate(_LOOKALIKES)
    for pattern in (_FENCE, _MARGIN):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    start, end = 0, len(text)
    while True:
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1] in ", \t\r\n":
            end -= 1
        if end - start < 2 or text[start] != text[end - 1] or text[start] not in "`'":
            break
        start, end = start + 1, end - 1
    if _is_quotation(text[start:end]):
        start, end = start + 1, end - 1
    return text[start:end].rjust(end)


def _is_quotation(text: str) -> bool:
    """Whether the double quotes around a text only quote it, and make no template's literal."""
    if len(text) < 2 or text[0] != '"' or text[-1] != '"':
        return False
    first, quote, _ = text[1:-1].partition('"')
    if quote:
        return bool(_KEYWORD.search(first + quote))
    return "\n" in first or not _TEMPLATE_SIGN.search(first)


def _assemblies(text: str) -> Iterator[InlineAssembly]:
    if not _KEYWORD.search(text):
        return
    from ptxq.syntax.c.tokens import tokens

    # C's tokens serve for all languages to pass over comments and strings.
    source = tokens(text)
    while token := next(source, None):
        keyword = _KEYWORD.match(text, token.span.start)
        if keyword and (found := _host_parser(keyword.lastgroup)(text, keyword.start())):
            source = tokens(text, found.span.end)
            yield found


def _host_parser(language: str | None) -> Callable[[str, int], InlineAssembly | None]:
    """Imported when needed: most pasted text is one plain line."""
    if language == "mlir":
        from ptxq.syntax.inline import mlir

        return mlir.parse
    if language == "rust":
        from ptxq.syntax.inline import rust

        return rust.parse
    if language == "ir":
        from ptxq.syntax.inline import ir

        return ir.parse
    from ptxq.syntax.inline import c

    return lambda text, start: c.parse(text, start, assume_extended=True)


def _literals(text: str) -> InlineAssembly:
    """String literals without their keyword."""
    from ptxq.syntax.inline import c, ir

    start = len(text) - len(text.lstrip())
    return (_IR_TEMPLATE.search(text) and ir.parse_arguments(text, start)) or c.parse_arguments(
        text, start
    )


def _bare_template(text: str) -> Template | None:
    """The inside of a literal, where it shows escapes that plain assembly does not have."""
    if _IR_TEMPLATE.search(text):
        from ptxq.syntax.inline import ir

        return ir.with_placeholders(ir.unescaped(verbatim(text, 0)))
    if _C_TEMPLATE.search(text):
        from ptxq.syntax.inline import c_strings

        return c_strings.with_placeholders(c_strings.unescaped(verbatim(text, 0)), 0)
    return None
