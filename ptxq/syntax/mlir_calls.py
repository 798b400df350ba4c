"""Reads one pasted operation of MLIR, in the generic form or in its own.

Each operation has a syntax of its own, so this only lists what stands in it, in the order written.
"""

import re

from ptxq.model.span import Span
from ptxq.syntax.call_nodes import Argument, Call

# What a test writes for a value: `%[[X:.*]]`, `[[X:%.*]]` or `%{{.*}}`.
FILECHECK_VALUE = r"%?\[\[\w++(?::[^\s,]{1,40}?)?\]\](?!\])|%?\{\{[^{}\n]{1,40}+\}\}"
_VALUE = rf"(?:%[\w.$-]++(?:[#:]\d++)?|(?=%)(?:{FILECHECK_VALUE}))"
_CONSTANT = re.compile(
    rf"\s*+(?P<name>{_VALUE})\s*+=\s*+(?:llvm\.mlir\.constant\s*+\(|arith\.constant\b)\s*+"
    r"(?P<value>[-\w.+]++)[^\n%]*+"
)
_HEAD = re.compile(
    rf"\s*+(?:(?P<result>{_VALUE}(?>\s*+,\s*+{_VALUE})*+)\s*+=\s*+)?(?:"
    r'(?:llvm\.call_intrinsic\s++|(?:llvm\.|func\.)?call\s++@)"?(?P<callee>[\w.$]++)"?(?=\s*+\()'
    r'|(?P<quote>"?)(?P<operation>(?:nvvm|rocdl)\.[\w.]++)(?P=quote))'
)
_ITEM = re.compile(
    rf"\s*+(?:(?P<end>:|loc\(|//|\Z)|(?P<value>{_VALUE})|(?P<opening><?\{{)|(?P<closing>\}}>?)"
    r'|(?P<literal>(?:[#!\w.]*+<(?>[^<>]|<[^<>]*+>)*+>|"[^"\n]*+"|-?\w++))|(?P<mark>->|.))',
    re.S,
)
_KEYWORD_END = re.compile(r"\s*+[=\[]")
_TYPE_OF_ATTRIBUTE = re.compile(r"\s*+:\s*+\w++")
_LIST = re.compile(r"\s*+\[[^][]*+\]")
_GAP = re.compile(r"\.\.\.|…|(?<!%)\{\{|(?<!%)\[\[")
_NUMBER = re.compile(r"-?(?:0x[\da-fA-F]{1,32}|\d{1,40})")


def operation_in(text: str) -> Call | None:
    """Definitions of constants may stand before it. They give its operands their values."""
    constants, start = {}, 0
    while defined := _CONSTANT.match(text, start):
        constants[defined["name"]], start = _integer(defined["value"]), defined.end()
    if not (head := _HEAD.match(text, start)):
        return None
    arguments, attributes, end = _items(text, head.end())
    if not (arguments or attributes or head["result"] or head["quote"] or head["callee"]):
        return None
    return Call(
        "mlir",
        head["callee"] or head["operation"],
        tuple(each._replace(value=constants.get(each.text, each.value)) for each in arguments),
        tuple(attributes),
        head["result"] or "",
        text[end:].partition("loc(")[0].lstrip(": ").strip(),
        "call" if head["callee"] else "generic" if head["quote"] else "custom",
        is_whole=not _GAP.search(text, head.end(), end),
    )


def _items(text: str, position: int) -> tuple[list[Argument], list[Argument], int]:
    """The arguments, the attributes, and where the types start."""
    arguments: list[Argument] = []
    attributes: list[Argument] = []
    keyword, in_brackets = "", False
    while (item := _ITEM.match(text, position)) and item.lastgroup not in ("end", None):
        kind, position = item.lastgroup or "", item.end()
        word, span = item[kind], Span(*item.span(kind))
        if kind == "opening":
            position = _read_dictionary(text, position, attributes)
        elif kind == "literal" and word.isidentifier() and _KEYWORD_END.match(text, position):
            keyword = word
        elif kind in ("value", "literal"):
            arguments.append(Argument(word, span, _integer(word), name=keyword))
            keyword = keyword if in_brackets else ""
        elif word in ("[", "]"):
            in_brackets = word == "["
            keyword = keyword if in_brackets else ""
        elif word == "->" and not text[position:].lstrip().startswith("%"):
            break
    return arguments, attributes, position


def _read_dictionary(text: str, position: int, attributes: list[Argument]) -> int:
    """Adds the attributes after a `{`, and gives the end of its `}`."""
    while (key := _ITEM.match(text, position)) and key.lastgroup not in ("end", "closing"):
        position = key.end()
        if not key["literal"]:
            continue
        value = None
        if (sign := _ITEM.match(text, position)) and sign["mark"] == "=":
            written = _LIST.match(text, sign.end()) or _ITEM.match(text, sign.end()) or sign
            value, position = _integer(written[0].strip()), written.end()
        span = Span(key.start("literal"), position)
        attributes.append(Argument(span.of(text), span, value, name=key["literal"]))
        if typed := _TYPE_OF_ATTRIBUTE.match(text, position):
            position = typed.end()
    return key.end() if key and key["closing"] else position


def _integer(word: str) -> int | None:
    if _NUMBER.fullmatch(word):
        return int(word, 16 if "x" in word else 10)
    return {"true": 1, "false": 0}.get(word)
