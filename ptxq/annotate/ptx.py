"""Comments on PTX. A statement over several lines gets its comment on the last."""

import re
from collections.abc import Iterable
from typing import Never

from ptxq.annotate.annotator import Annotator, ByShape, comment_of
from ptxq.annotate.comments import CommentStripper
from ptxq.annotate.constants import Idioms, RegisterConstants
from ptxq.lookup.meanings.ptx import meaning_of
from ptxq.model.vendors import Arch
from ptxq.syntax.ptx.nodes import Directive, Symbol
from ptxq.syntax.ptx.parser import instructions, stream

_LONGEST_STATEMENT = 1 << 14
_NUMBERED = r"(?:(?<=%[rfph])|(?<=%r[dsq])|(?<=%fd)|(?<=__BB))[\d_]++|(?<=[\d_]\+)-?\d++(?=\])"
_REGISTER = re.compile(r"%r\d++(?![\w$])")


def _named(code: str, registers: Iterable[str]) -> set[str]:
    return set(_REGISTER.findall(code)).intersection(registers)


_IDIOMS = Idioms(
    move=re.compile(r"mov\.[bsu]32\s+(?P<register>%r\d+),\s*(?P<value>-?(?:0x\w+|\d+));"),
    reader=re.compile(r"(?:@\S+\s+)?(?:shfl|prmt)\.[^,]*,"),
    plain=re.compile(r"(?:@\S+\s+)?[a-z](?>[^;:]|::)*+;"),
    register=_REGISTER,
    named=_named,
)


class PtxAnnotator(Annotator[Never]):
    def __init__(self, chosen_target: str | None) -> None:
        super().__init__(chosen_target)
        self.check_arch(Arch.NVVM)
        self._comments = CommentStripper("//")
        self._by_shape = ByShape[str](_NUMBERED)
        self._constants = RegisterConstants(_IDIOMS)
        self._begun = ""  # of a statement that has not ended

    def comment_on(self, line: str) -> str:
        code = self._comments.code_of(line)
        if code.startswith(".") and ".target" in code:
            self._read_target(code)
        if self._begun:
            code = f"{self._begun} {code}"
        ended, semicolon, rest = code.rpartition(";")
        self._begun = rest if _may_begin_instruction(rest) else ""
        statements = self._constants.filled_in(ended + semicolon) if semicolon else ""
        # A label may be jumped to, and a brace may change what a name stands for.
        if rest and not rest.startswith(".loc") and rest != self._begun.lstrip("{}"):
            self._constants.forget()
        return statements and self._by_shape.get(statements, self.target, self._read)

    def as_comment(self, words: str, line_end: str) -> str:
        # For ptxas, a CR alone does not end a `//` comment.
        return f"/* {words} */" if line_end == "\r" else f"// {words}"

    def _read(self, code: str) -> str:
        meanings = [meaning_of(each, self.target) for each in instructions(code)]
        self.has_seen_instruction |= any(meanings)
        return comment_of(meanings)

    def _read_target(self, code: str) -> None:
        for _, statement in stream(code):
            if isinstance(statement, Directive) and statement.name == ".target":
                names = (each.name for each in statement.arguments if isinstance(each, Symbol))
                self.target = self.target_for(next(names, None))


def _may_begin_instruction(code: str) -> bool:
    code = code.lstrip("{} \t")
    is_word = code[:1].isalpha() or code[:1] in ("@", "$")
    return is_word and not code.endswith(":") and len(code) < _LONGEST_STATEMENT
