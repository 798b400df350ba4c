"""A call in LLVM IR or in C, or an operation of MLIR."""

from typing import Literal, NamedTuple

from ptxq.model.span import Span

Language = Literal["ir", "mlir", "c"]

_DOTS = ("...", "…", "{{.*}}", "{{.+}}")


class Argument(NamedTuple):
    text: str  # as written, with its type in IR
    span: Span
    value: int | None = None  # of an integer or boolean constant
    is_variable: bool = False  # surely no constant; a name in C may well be one
    type: str = ""  # IR's, without attributes
    name: str = ""  # an MLIR attribute's, or the keyword before the argument


class Call(NamedTuple):
    language: Language
    name: str
    arguments: tuple[Argument, ...]
    attributes: tuple[Argument, ...] = ()  # of an operation, from its dictionaries
    result: str = ""  # what it is assigned to
    result_type: str = ""  # in MLIR, the whole list of types after the colon
    form: Literal["call", "generic", "custom"] = "call"  # the last two are MLIR's operations
    is_whole: bool = True  # False where the arguments are cut off, or shortened with dots


def call_of(language: Language, name: str, arguments: list[Argument], is_closed: bool) -> Call:
    """With the arguments before any dots that stand for the rest."""
    dots = next((at for at, each in enumerate(arguments) if each.text in _DOTS), None)
    is_whole = is_closed and dots is None
    return Call(language, name, tuple(arguments[:dots]), is_whole=is_whole)
