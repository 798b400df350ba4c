"""The tokens of PTX. Line breaks mean nothing, except to `//` and `#`."""

import re
from collections.abc import Iterator

from ptxq.syntax.cursor import Cursor, Token
from ptxq.syntax.nodes import GAP, PLACEHOLDER, UNIQUE

FLAGS = re.ASCII | re.DOTALL
TRIVIA = r"\s*+(?>(?://[^\n]*+|/\*.*?(?:\*/|\Z))\s*+)*+"
# `.5` is a number, and `.2d` a modifier.
FRACTION = r"\.\d++(?:[eE][+-]?\d++)?(?!\w)"

_PART = rf"(?>[\w${GAP}]++|{UNIQUE}|{PLACEHOLDER})"
_TOKEN = re.compile(
    rf"""{TRIVIA}(?:
      (?P<placeholder>{PLACEHOLDER}(?!{_PART}))
    | (?P<name>(?:[A-Za-z_${GAP}]|{UNIQUE}|{PLACEHOLDER}|%(?=[\w${GAP}<])){_PART}*+)
    | (?P<number>(?:\d++(?:\.\d*+)?(?:[eE][+-]\d)?|{FRACTION}){_PART}*+)
    | (?P<dotted>\.(?>[\w{GAP}]++|::|{PLACEHOLDER})++)
    | (?P<string>"[^"\n]*+"?)
    | (?P<line>(?:\#|@@)(?>\\\r?\n|[^\r\n])*+)
    | (?P<mark><<|>>|[<>=!]=|&&|\|\||.)
    | (?P<end>\Z)
    )""",
    FLAGS | re.VERBOSE,
)


def cursor_at(text: str, start: int = 0) -> Cursor:
    return Cursor(_TOKEN, text, start)


def tokens(text: str) -> Iterator[Token]:
    return cursor_at(text).tokens()
