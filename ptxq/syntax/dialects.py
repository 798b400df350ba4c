"""Tells PTX from AMD assembly by shape alone. The caller can then check the mnemonics."""

import re
from typing import Literal, TypeAlias

from ptxq.syntax.nodes import GAP

Dialect: TypeAlias = Literal["ptx", "gcn"]

_COMMENT = re.compile(r"//[^\n]*+|/\*.*?(?:\*/|\Z)|^[ \t]*+[;#][^\n]*+", re.DOTALL | re.MULTILINE)
# The first word of a line, after its labels, and what follows it.
_HEAD = re.compile(
    rf"^[ \t{GAP}]*+(?>[\w.$%=]++[ \t]*+:(?!:)[ \t{GAP}]*+)*+"
    rf"(?P<word>[@{{]|(?:[.A-Za-z]|(?<={GAP})_)[\w.%{GAP}]*+)(?P<rest>[^\n;]*+)",
    re.MULTILINE | re.ASCII,
)
_GCN_OPERAND = re.compile(r"\b(?:[vs]\d+\s*,|[vs]\[\d+:|off\b|vcc\b)")
_PTX_DIRECTIVES = (".version", ".target", ".reg", ".entry", ".visible", ".pragma", ".param")


def dialect_of(text: str) -> Dialect:
    """The first line that shows it decides. A bare word, as in `ret;`, is taken for PTX.

    AMD's mnemonics have an underscore and no dot. PTX's have no underscore before their first dot.
    """
    for head in _HEAD.finditer(_COMMENT.sub(" ", text)):
        word = head["word"]
        if word in "@{" or word.startswith(_PTX_DIRECTIVES):
            return "ptx"
        if word.startswith(".amd"):
            return "gcn"
        if word[0] == ".":
            continue
        if "." in word:
            return "ptx"
        if "_" in word or _GCN_OPERAND.search(head["rest"]):
            return "gcn"
    return "ptx"
