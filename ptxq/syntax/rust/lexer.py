"""Separates Rust's code from its comments and literals."""

import re

_NO_CODE = re.compile(
    r"""//[^\n]*|/\*|\b[bc]?r(?P<fence>\#{0,255})".*?(?:"(?P=fence)|\Z)"""
    r"""|"(?>[^"\\]++|\\.)*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'""",
    re.S,
)
_MOST_PARTS = 4096  # since a short string takes many times its length
_COMMENT_MARK = re.compile(r"/\*|\*/")


def code_of(text: str) -> str:
    """At the same length. Of a string, only a quote is left."""
    joined: list[str] = []
    parts: list[str] = []
    position = 0
    while found := _NO_CODE.search(text, position):
        start, end = found.span()
        if found[0] == "/*":
            end = comment_end(text, start)
        left = "" if text[start] in "/'" else '"'
        parts += [text[position:start], left.ljust(end - start)]
        position = end
        if len(parts) > _MOST_PARTS:
            joined.append("".join(parts))
            parts.clear()
    return "".join([*joined, *parts, text[position:]])


def comment_end(text: str, start: int) -> int:
    """Block comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(text)
