"""The tokens of AMD assembly. A statement ends with its line, and `;` starts a comment."""

import re
from collections.abc import Iterator

from ptxq.syntax.cursor import Cursor, Token
from ptxq.syntax.nodes import GAP, PLACEHOLDER, UNIQUE

FLAGS = re.ASCII | re.DOTALL
BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
STRING = r'"(?>[^"\\\n]++|\\[^\n])*+"?'
TRIVIA = rf"[^\S\n]*+(?>(?:{BLOCK_COMMENT}|\\\r?\n)[^\S\n]*+)*+"

_MACRO_ARGUMENT = r"\\(?:\(\)|[\w@+])"
_OPEN = rf"{GAP}|{UNIQUE}|{PLACEHOLDER}|{_MACRO_ARGUMENT}"
_TOKEN = re.compile(
    rf"""{TRIVIA}(?:
      (?P<newline>\n)
    | (?P<comment>(?:;|//|\#)[^\n]*+)
    | (?P<number>(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][+-]\d)?(?>[\w{GAP}]++|{_MACRO_ARGUMENT})*+)
    | (?P<placeholder>{PLACEHOLDER}(?:\.[lh])?(?![\w$.]|{_OPEN}))
    | (?P<name>(?:[A-Za-z_.$]|{_OPEN})(?>[\w.$@]++|{_OPEN})*+)
    | (?P<string>{STRING})
    | (?P<character>'(?:[^'\\\n]|\\[^\n])')
    | (?P<mark>::|<<|>>|<>|[<>=!]=|&&|\|\||.)
    | (?P<end>\Z)
    )""",
    FLAGS | re.VERBOSE,
)


def cursor_at(text: str, start: int = 0) -> Cursor:
    return Cursor(_TOKEN, text, start)


def tokens(text: str) -> Iterator[Token]:
    return cursor_at(text).tokens()
