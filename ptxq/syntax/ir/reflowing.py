"""Lays IR out as LLVM prints it. To LLVM's parser, lines and spaces mean nothing."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

from ptxq.syntax.ir.functions import pieces
from ptxq.syntax.ir.printed_form import is_printed
from ptxq.syntax.streams import LONGEST_LINE, MEGABYTE, extent

_MOST_IN_MEMORY = 4 * MEGABYTE
_TRIVIA = rb"(?>\s++|\xc2\xa0|;[^\n]*+|/\*.*?\*/)*+"  # pasted text has no-break spaces
_TOKEN = re.compile(
    _TRIVIA
    + rb'(?:(?P<open_comment>/\*)|(?P<token>[c!]"[^"]*+"|[@%$]?"[^"\n]*+"?|[@%!#$]?[\w.$+-]++|.))?',
    re.DOTALL,
)
_LONG_STRING = re.compile(rb'"[^"]*+"')
_NEXT_MARK = re.compile(_TRIVIA + rb"([=:])", re.DOTALL)
_ASM_WORDS = {b"asm", b"sideeffect", b"alignstack", b"inteldialect", b"unwind"}
_TOP_LEVEL = {b"define", b"declare", b"attributes", b"target", b"module", b"source_filename"}
_CALL_PREFIXES = {b"tail", b"musttail", b"notail"}
_WITHOUT_RESULT = _CALL_PREFIXES | {
    b"call", b"callbr", b"invoke", b"store", b"fence", b"br", b"switch", b"indirectbr", b"ret",
    b"resume", b"unreachable",
}  # fmt: skip
_ESCAPES = {b"\n": b"\\0A", b"\r": b"\\0D"}
_NESTING = {b"(": 1, b"{": 1, b")": -1, b"}": -1}


class Reflowed:
    """A copy of a stream in the printed form, and where each of its bytes came from."""

    def __init__(self, stream: IO[bytes], copy: IO[bytes]) -> None:
        self.copy = copy
        start, end = extent(stream)
        # From each of these offsets of the copy on, the bytes follow the original's.
        self._offsets, self._origins = array("q", [0]), array("q", [start])
        self._size = 0
        remaining = pieces(stream, start, end)
        for piece in remaining:
            text = bytes(piece[1:])
            if is_printed(text):
                self._write(b"", text, start)
            else:
                text = _with_its_ends(text, remaining)
                for separator, token, offset in _Printer(text).parts():
                    self._write(separator, token, start + offset)
                self._write(b"\n", b"", start + len(text))
            start += len(text)
        copy.flush()
        copy.seek(0)

    def origin(self, offset: int) -> int:
        """Of a token's byte in the copy, or of the start of a line."""
        place = bisect_right(self._offsets, offset) - 1
        return self._origins[place] + offset - self._offsets[place]

    def _write(self, separator: bytes, token: bytes, origin: int) -> None:
        if self._origins[-1] + self._size + len(separator) - self._offsets[-1] != origin:
            self._offsets.append(self._size + len(separator))
            self._origins.append(origin)
        self._size += self.copy.write(separator + token)


@contextmanager
def reflowed(stream: IO[bytes]) -> Iterator[Reflowed]:
    start, end = extent(stream)
    with TemporaryFile() if end - start > _MOST_IN_MEMORY else BytesIO() as copy:
        yield Reflowed(stream, copy)


def _with_its_ends(text: bytes, remaining: Iterator[bytearray]) -> bytes:
    """With the pieces that a comment or a string at its end goes on in."""
    while closing := _Printer(text).awaited():
        added = bytearray()
        for piece in remaining:
            added += piece[1:]
            if closing in piece or len(text) + len(added) > LONGEST_LINE:
                break
        text += added
        if closing not in added or len(text) > LONGEST_LINE:
            break
    return text


class _Printer:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._awaited = b""
        self._depth = 0  # of parentheses and braces
        self._is_in_header = self._is_in_body = self._has_name = False

    def awaited(self) -> bytes:
        """What would close the comment or the string in which the text ends, if any."""
        for _ in self._tokens():
            pass
        return self._awaited

    def parts(self) -> Iterator[tuple[bytes, bytes, int]]:
        """Each token, after the space that goes before it and with its offset."""
        last, ends_line = b"", False
        for token, start in self._tokens():
            separator = self._line_break(last, token, start + len(token))
            if not last:
                separator = separator.lstrip(b"\n")
            elif not separator:
                separator = b"\n  " if ends_line else self._space(last, token)
            ends_line = self._opens_body(token) or (self._is_in_body and token == b":")
            for part in re.split(rb"([\r\n])", token) if token.endswith(b'"') else [token]:
                yield separator, _ESCAPES.get(part, part), start
                separator, start = b"", start + len(part)
            last = token

    def _tokens(self) -> Iterator[tuple[bytes, int]]:
        position, last = 0, b""
        while (found := _TOKEN.match(self._text, position)) and found.lastgroup:
            start, position = found.span(found.lastgroup)
            if found["open_comment"]:
                self._awaited = b"*/"
                return
            # An excerpt may cut any string short, so only these go on past their line.
            if last in _ASM_WORDS and found["token"].startswith(b'"'):
                if whole := _LONG_STRING.match(self._text, start):
                    position = whole.end()
                else:
                    self._awaited = b'"'
            last = self._text[start:position]
            yield last, start

    def _line_break(self, last: bytes, token: bytes, end: int) -> bytes:
        """With its indentation, if the token starts a line."""
        following = _NEXT_MARK.match(self._text, end)
        mark = following[1] if following else b""
        if mark == b":":
            return b"" if self._depth > self._is_in_body else b"\n"
        if token in _TOP_LEVEL:
            self._depth, self._is_in_header = 0, token == b"define"
            self._is_in_body = self._has_name = False
            return b"\n"
        if token == b"}" and self._is_in_body and self._depth == 1:
            self._is_in_body = False
            return b"\n"
        if mark == b"=" and token[0] in b"%@!$":
            return b"\n  " if self._is_in_body else b"\n"
        is_first = last != b"=" and last not in _CALL_PREFIXES
        return b"\n  " if token in _WITHOUT_RESULT and is_first else b""

    def _space(self, last: bytes, token: bytes) -> bytes:
        if token in b",)]*:" or last in b"([<":
            return b""
        if token == b"(":
            return b" " if last in b",=" else b""
        # In `"key"="value"`. A triple has spaces.
        if token == b"=":
            return b"" if last[0] == ord('"') else b" "
        is_value = last == b"=" and self._depth + self._is_in_header and not self._is_in_body
        return b"" if is_value else b" "

    def _opens_body(self, token: bytes) -> bool:
        self._depth = max(self._depth + _NESTING.get(token, 0), 0)
        self._has_name |= token.startswith(b"@")
        if not (self._is_in_header and self._has_name and token == b"{" and self._depth == 1):
            return False
        self._is_in_header, self._is_in_body = False, True
        return True
