"""Tells calls from the comments, strings and declarations that look like them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ptxq.syntax.ir.searching import near_quotes

_NAME = rb"[a-zA-Z0-9_.$-]++"  # quicker than `\w`
_OPENING = rb'"?+\('
_QUERY = rb"__nvvm_reflect|__oclc_"
_SIGN = rb"dispatch\.ptr|implicitarg\.ptr|wavefrontsize|reflect"
_PAST_GLOBAL = rb'@(?!"?+(?:llvm\.%s%s|%s))[^\n@]*+' % (_NAME, _OPENING, _QUERY)
_ANY_ARGUMENTS = rb"%s[^\n@]*+(?:%s(?>%s)*+|)" % (_OPENING, _PAST_GLOBAL, _PAST_GLOBAL)
_PARTED_CALL = rb'(?=llvm\.%s"?+(?>\s|;[^\n]*+)++\()' % _NAME


def _call_with(arguments: bytes) -> re.Pattern[bytes]:
    gpu_call = rb"(?:amdgcn|nvvm)\.(?:(?:%s)(?=%s)|%s(?:(?<=\.[fd])(?=%s)|%s|%s))" % (
        (_SIGN, _OPENING, _NAME, _OPENING, arguments, _ANY_ARGUMENTS)
    )
    return re.compile(
        rb'@"?+(llvm\.(?:%s|%s(?=%s))|%s|%s)' % (gpu_call, _NAME, _OPENING, _QUERY, _PARTED_CALL)
    )


# One search finds each call, from its name to the end of its arguments, its line or the next call.
# It gives only the name where there is no constant to judge: of a generic intrinsic, of NVIDIA's
# arithmetic (`.f`, `.d`), and of a sign that a function branches on its target or reads a launch
# structure. It gives an empty text where spaces or a comment part a name from its arguments.
# Most calls name no global, and `[^\n]` is far quicker than a class of two characters.
CALL = _call_with(rb"\((?![^\n]{0,999}@|[^\n]{999})[^\n]*\)")
# Quicker still, but it may run over the next call or cut a long one, which `seem_alone` notices.
LONE_CALL = _call_with(rb"\([^\n]{0,999}\)")

_LOCAL_VALUE = re.compile(rb"%[a-zA-Z0-9_.]++")
_IN_COMMENT = re.compile(rb";(?=[^\n]{0,999}@|[^\n]{999})[^\n]*+")  # or too long to tell
_NEAR_QUOTE = re.compile(
    rb'"(?:(?<=asm ")|(?<=effect ")|(?<=stack ")|(?<= unwind ")|[^\n"@]*+@"?llvm\.)'
)
_NO_CODE = re.compile(rb'@"[^"\n]*"|(?P<asm>asm(?: [a-z]+){0,4} )?"(?P<string>[^"\n]*)"?|;[^\n]*')
_PLAIN_ASSEMBLY = re.compile(rb'[^";\n]*+"([^"@\n]*+)", "[^"@\n]*+"[^";\n]*+$')


class AsmString(NamedTuple):
    """The template of an inline `asm`, between its quotes and with its escapes."""

    start: int
    text: bytes


def seem_whole(calls: Collection[bytes]) -> bool:
    """Whether all that `CALL` found has its arguments, and has them on one line."""
    text = b"".join(calls)
    return all(calls) and text.count(b"(") == text.count(b")")


def seem_alone(calls: Collection[bytes]) -> bool:
    """Whether what `LONE_CALL` found is whole, and holds no other call."""
    text = b"\n".join(calls)
    return seem_whole(calls) and not (b"@" in text and CALL.search(text))


def shapes_of(calls: Collection[bytes]) -> list[bytes]:
    """Each with one name for all its values, so that the calls of different functions are equal."""
    return _LOCAL_VALUE.sub(b"%v", b"\n".join(calls)).split(b"\n") if calls else []


def clear_comments_and_strings(text: bytearray) -> list[AsmString]:
    """Blanks each `@` in them, and gives the templates of the inline assembly."""
    templates: list[AsmString] = []
    if b"@" not in text and b"asm " not in text:  # as in the attributes, which have many strings
        return templates
    suspects = [each.start() for each in _IN_COMMENT.finditer(text)]
    suspects += [each.start() for each in near_quotes(_NEAR_QUOTE, text)]
    end = 0
    for offset in sorted(suspects):
        if offset < end:
            continue
        start = text.rfind(b"\n", 0, offset) + 1
        end = text.find(b"\n", offset) % (len(text) + 1)
        if not (plain := _PLAIN_ASSEMBLY.match(text, start, end)):
            templates += _clear_line(text, start, end)
        elif b" asm " in plain[0]:
            templates.append(AsmString(plain.start(1), plain[1]))
    return templates


def _clear_line(text: bytearray, start: int, end: int) -> list[AsmString]:
    templates = []
    for part in list(_NO_CODE.finditer(text, start, end)):
        if part["asm"]:
            templates.append(AsmString(part.start("string"), part["string"]))
        if not part[0].startswith(b'@"llvm.'):
            text[part.start() : part.end()] = part[0].replace(b"@", b" ")
    return templates
