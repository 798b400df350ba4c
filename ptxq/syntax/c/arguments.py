"""The arguments of a call in C-like code, or the parameters of a declaration."""

import re

from ptxq.model.span import Span

_LONGEST_CALL = 5000
_LONGEST_TEMPLATE_ARGUMENTS = 200
_SEPARATOR = re.compile(r"[][(){},>]|(?<!<)<(?!<)")
_TEMPLATE_ARGUMENTS = re.compile(r"<[\w\s:,*&<>]*>\s*+[({:\w&*]")


def arguments_at(code: str, parenthesis: int) -> list[Span] | None:
    """The arguments or parameters after a `(`; None if they do not end soon."""
    arguments, start, closers = [], parenthesis + 1, []
    for found in _SEPARATOR.finditer(code, start, start + _LONGEST_CALL):
        mark, at = found[0], found.start()
        if mark in "([{" or (
            mark == "<" and _TEMPLATE_ARGUMENTS.match(code, at, at + _LONGEST_TEMPLATE_ARGUMENTS)
        ):
            closers.append(">" if mark == "<" else ")")
        elif mark in "<>":
            del closers[len(closers) - (mark == ">" and closers[-1:] == [">"]) :]
        elif closers:
            del closers[len(closers) - (mark != ",") :]
        else:
            arguments.append(Span(start, at))
            start = at + 1
            if mark != ",":
                is_empty = len(arguments) == 1 and arguments[0].of(code).strip() in ("", "void")
                return [] if is_empty else arguments
    return None


def takes(code: str, parenthesis: int, count: int) -> bool:
    """Whether a function with these parameters can be called with so many arguments."""
    if (spans := arguments_at(code, parenthesis)) is None:
        return True
    parameters = [each.of(code) for each in spans]
    least = sum("=" not in each and "..." not in each for each in parameters)
    return least <= count and (count <= len(spans) or any("..." in each for each in parameters))
