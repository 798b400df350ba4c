"""The preprocessing tokens of C and C++."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, cast

from ptxq.model.span import Span

SPLICE = re.compile(r"\\[ \t]*+\r?\n")

# A backslash and a line break may stand between any two characters: `~` marks such places.
_PATTERN = r"""
    (?P<space>(?>
        [^\S\n]++ | SPLICE | /~/(?>[^\n\\]++|SPLICE|\\)*+ | /~\*.*?(?:\*~/|\Z)
    )*+)(?:
      (?P<newline>\n)
    | (?P<string>
        (?:(?:u~8|[uUL])~)?
        (?: R~"(?P<fence>[^\s()\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)
          | "(?>[^"\\\n]++|SPLICE|\\~[^\n]|\\)*+"?
        ))
    | (?P<character>(?:(?:u~8|[uUL])~)?'(?>[^'\\\n]++|SPLICE|\\~[^\n])*+')
    | (?P<number>(?:\.~)?\d(?>~(?:[eEpP]~[+-]|'~\w|[\w.]))*+)
    | (?P<name>[\w$]++(?>SPLICE~[\w$]++)*+)
    | (?P<mark>
        \.~\.~\. | <~=~> | (?:<~<|>~>)(?:~=)? | -~>(?:~\*)? | \.~\* | :~: | \#~\#
        | \+~\+ | -~- | &~& | \|~\| | [-+*/%^&|<>=!]~= | '[^\n]*+ | .)
    | (?P<end>\Z)
    )"""
_TOKEN = re.compile(
    _PATTERN.replace("~", "(?>SPLICE)*+").replace("SPLICE", SPLICE.pattern), re.VERBOSE | re.DOTALL
)


class Token(NamedTuple):
    kind: str  # `name`, `number`, `string`, `character` or `mark`
    text: str  # only a string keeps its line splices, so that its characters can be placed
    span: Span
    starts_line: bool = False  # a directive runs from such a `#` to the next such token
    follows_space: bool = False
    is_expanded: bool = False  # a macro made it, and `span` is the macro's use


# From all its fields. It takes half the time of `Token(...)`, and a scan makes millions.
token_of = cast(
    Callable[[tuple[str, str, Span, bool, bool, bool]], Token], partial(tuple.__new__, Token)
)


def tokens(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Token]:
    """Lazily, from any offset that is not inside a token or a comment.

    A string that is not closed ends with its line. So does a lone `'`, as one mark.
    """
    starts_line = _starts_line(text, start)
    for found in _TOKEN.finditer(text, start, end):
        kind = found.lastgroup
        if kind == "newline":
            starts_line = True
        elif kind and kind != "end":
            word, space = found[kind], found["space"]
            if kind != "string" and "\\" in word:
                word = SPLICE.sub("", word)
            follows_space = starts_line or bool(SPLICE.sub("", space) if "\\" in space else space)
            yield token_of((kind, word, Span(*found.span(kind)), starts_line, follows_space, False))
            starts_line = False


def _starts_line(text: str, offset: int) -> bool:
    while offset and text[offset - 1 : offset] in (" ", "\t"):
        offset -= 1
    is_spliced = text.endswith(("\\\n", "\\\r\n"), 0, offset)
    return not offset or (text.endswith("\n", 0, offset) and not is_spliced)
