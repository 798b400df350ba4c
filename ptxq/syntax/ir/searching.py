"""Keeps the search of a large file quick."""

import re
from collections.abc import Iterator

_WINDOW = 2048


def near_quotes(pattern: re.Pattern[bytes], text: bytes | bytearray) -> Iterator[re.Match[bytes]]:
    """`finditer` for a pattern that starts with a quote and stays within its line.

    Quotes are rare in code, and `find` skips to the next ten times as fast as a pattern does.
    """
    end = 0
    while (start := text.find(b'"', end)) >= 0:
        end = text.find(b"\n", start + _WINDOW) % (len(text) + 1)
        yield from pattern.finditer(text, start, end)


def lines_with_quotes(text: bytes) -> bytes:
    """One text of them, for several patterns to search."""
    lines, end = [], 0
    while (quote := text.find(b'"', end)) >= 0:
        start, end = text.rfind(b"\n", 0, quote) + 1, text.find(b"\n", quote) + 1 or len(text)
        lines.append(text[start:end])
    return b"".join(lines)
