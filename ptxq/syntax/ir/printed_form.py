"""Tells whether IR is laid out as LLVM prints it, which the quick searches rely on."""

import re

# On one line, and with no space after the name. A class of one character is by far the quickest.
_USUAL_HEAD = rb"(?=(?>[^\n]*\()[^\n]*\{\s*?\n)(?=(?:[^@]{0,999}+|[^\n@]*+)@[^(]*+(?<!\s))"
# It finds the words `define` and `declare`, and has a group for one that is laid out as usual.
TOP_LEVEL = re.compile(
    rb"de(?:fine|clare)(?:(?<=\ndefine)(?P<define> )%s"
    rb"|(?<=\ndeclare) [^\n@]*+(?P<declared>@)[^\s(]++\("
    rb"|(?![\w.$:-])(?<![\w.$@%%!-]define)(?<![\w.$@%%!-]declare))" % _USUAL_HEAD
)

_STRING_OR_COMMENT = re.compile(rb'("[^"\n]*+")|[ \t]*+;[^\n]*+')
_ODD_SPACING = re.compile(
    rb'\t|\S  +\S| ,|,\S|[,=(]\r?\n|[^ "]=|=[^ "]|\( |asm(?> \w++)*+["\r\n]|@[\w.$"-]++\s++\('
    rb'|\S %[\w.$"-]++ =|" =|= "[^\n]*"="|\S (?:ret|br|switch|store) '
    rb'|\xc2\xa0|^(?:attributes|target)[^\n"}]*+$'
    rb"|^ (?! (?:[%#\]]|\w++(?: |\r?$))|   )",
    re.MULTILINE,
)
# A string that its line does not close, or a template that is not where LLVM puts it.
# Other strings match too, without a group, and a list of attributes all at once.
_ODD_STRING = re.compile(
    rb'"(?<!asm ")(?<!effect ")(?<!stack ")(?<!dialect ")(?<!unwind ")'
    rb'[^"\n]*+"(?>[= ]"[^"\n]*+")*+(\s*+,?\s*+")?'
    rb'|"[^"\n]*+(?:"|(\n))'
)


class NotPrintedError(Exception):
    """The text is not laid out as LLVM prints it, so it must be reflowed first."""


def seems_printed(lines: bytes, quoted: bytes) -> bool:
    """A quick test, for the comments and strings that would hide a call or invent one.

    `quoted` has the lines with quotes. The searches for functions and for calls notice other edits.
    """
    is_suspect = (b"/" in lines and b"/*" in lines) or any(map(any, _ODD_STRING.findall(quoted)))
    return not is_suspect or is_printed(lines)


def is_printed(lines: bytes) -> bool:
    """A slow test, which looks at the spaces too."""
    code = _code_of(b"\n" + lines)
    has_open_string = b'"' in code.replace(b'""', b"")
    has_odd_head = not all(found.lastindex for found in TOP_LEVEL.finditer(code))
    return not (has_open_string or has_odd_head or b"/*" in code or _ODD_SPACING.search(code))


def _code_of(text: bytes) -> bytes:
    """Without comments, and with each string that ends on its line made empty."""
    return _STRING_OR_COMMENT.sub(lambda found: b'""' if found[1] else b"", text)
