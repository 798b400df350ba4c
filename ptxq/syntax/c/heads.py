"""What the text before a `{` opens: a namespace, a class, a function, or an initialiser."""

import re
import sys
from dataclasses import dataclass
from enum import Flag, auto

from ptxq.model.span import Span
from ptxq.syntax.c.lexer import WORD, closing_parenthesis

_ANGLES = r"<(?>[^<>]++|<(?>[^<>]++|<[^<>]*+>)*+>)*+>"
_CALLED = re.compile(
    rf"\b(?:(operator)\b\s*+(?:\(\s*+\))?[^(]*+|([A-Za-z_]\w*+)\s*+({_ANGLES})?\s*+)(?=\()"
)
_QUALIFIERS = re.compile(rf"(?>\b\w++\s*+(?:{_ANGLES}\s*+)?::\s*+)++~?$")
_NO_FUNCTION = re.compile(
    r"__\w+__|__attribute|__declspec|_Pragma|alignas|decltype|sizeof|noexcept|requires|explicit"
)
_ATTRIBUTE = re.compile(r"\b(?:__\w+__|alignas|__declspec|[A-Z_]{3,}+)\s*+(?=\()")
_CLASS = re.compile(
    r"\b(?:struct|class|union)\b((?>[^:<(=]|::)*+)(<(?>[^:]*+::)*+[^:]*>)?"
    r"\s*+(?:final\s*+)?(:.*)?$",
    re.S,
)
_NAMESPACE = re.compile(r"\b(inline\s++)?namespace\b([\w:\s]*+)$|\bextern\s*+\"\s*+$")
_TEMPLATE = re.compile(r"\btemplate\s*+<")
_BRACKET = re.compile(r"[<>()]")
_TEMPLATE_PARAMETER = re.compile(r"\b(\w++)\s*+(?:=[^,]*+)?(?:,|$)")
_MEMBER_INITIALISER = re.compile(r"\)\s*+(?:noexcept\s*+)?:(?!:).*[\w>]\s*+$", re.S)
_OWN_TARGET = re.compile(r"\b(?:__)?target(?:__)?\s*\(\s*\"")


class Trait(Flag):
    KERNEL = auto()
    DEVICE = auto()  # also a kernel, and a function that is `__host__ __device__`
    HOST = auto()  # marked so
    INLINE = auto()  # it is emitted only if something calls it
    MEMBER = auto()  # a class, or a function of one
    OWN_TARGET = auto()  # it has a `target` attribute


# A macro that could not be expanded is judged by its name.
_MARKS = {
    Trait.KERNEL | Trait.DEVICE: r"__global__|__kernel|kernel\s+void|[A-Z_]*(?:GLOBAL|KERNEL)",
    Trait.DEVICE: r"__device__|[A-Z_]*DEVICE[A-Z_]*",
    Trait.HOST: r"__host__|[A-Z_]*HOST[A-Z_]*",
    Trait.INLINE: r"_*(?:force|always_)?inline_*|static|constexpr|[A-Z_]*(?:INLINE|DEVICE)[A-Z_]*",
}
_MARK_PATTERNS = {trait: re.compile(rf"\b(?:{mark})\b") for trait, mark in _MARKS.items()}


@dataclass(slots=True, eq=False)
class Scope:
    """A namespace, a class or a function. That of a function takes in its head."""

    path: tuple[str, ...] = ()  # the namespaces and classes; a function's own name is not in it
    traits: Trait = Trait(0)  # noqa: RUF009 (it is immutable)
    template_parameters: tuple[str, ...] = ()  # those of the classes around it too
    specialised_for: str = ""  # `<90>`, of a function or its class, without spaces
    bases: tuple[str, ...] = ()  # the words that name what its class derives from
    function: str = ""
    head: int = 0
    name_start: int = -1
    parameters: int = 0  # the offset of their `(`
    body: int = 0
    end: int = sys.maxsize

    def has(self, trait: Trait) -> bool:
        return trait in self.traits


def opened_by(code: str, head: Span, outer: Scope) -> Scope | None:
    """None for braces in the midst of a declaration. `outer` is no function."""
    text = head.of(code)
    if namespace := _NAMESPACE.search(text) if "namespace" in text or "extern" in text else None:
        names = () if namespace[1] else WORD.findall(namespace[2] or "")
        return Scope((*outer.path, *names))
    parameters, start = _template_headers(text)
    if start < 0 or text.count("(") > text.count(")") or _MEMBER_INITIALISER.search(text, start):
        return None
    scope = Scope(
        outer.path,
        outer.traits,
        outer.template_parameters + parameters,
        outer.specialised_for,
        outer.bases,
        head=head.start,
        body=head.end,
    )
    if found := _CLASS.search(text, start) or _class_with_attributes(text, start):
        names = [each for each in WORD.findall(found[1]) if each != "final"]
        scope.path += tuple(names[-1:] or [""])
        scope.traits = Trait.MEMBER
        scope.specialised_for = "".join((found[2] or "").split())
        scope.bases = tuple(WORD.findall(found[3] or ""))
        return scope
    return scope if _read_function(text, start, scope) else None


def _class_with_attributes(text: str, start: int) -> re.Match[str] | None:
    if not any(word in text for word in ("struct", "class", "union")):
        return None
    kept = []
    while attribute := _ATTRIBUTE.search(text, start):
        kept.append(text[start : attribute.start()])
        start = closing_parenthesis(text, attribute.end(), len(text))
    return _CLASS.search(" ".join([*kept, text[start:]]))


def _template_headers(text: str) -> tuple[tuple[str, ...], int]:
    """The parameters' names, and where the last header ends; -1 if it does not."""
    names: list[str] = []
    end = 0
    while header := _TEMPLATE.search(text, end):
        angles = parentheses = 0
        for found in _BRACKET.finditer(text, header.end() - 1):
            parentheses += (found[0] == "(") - (found[0] == ")")
            angles += 0 if parentheses else (found[0] == "<") - (found[0] == ">")
            if not angles:
                break
        else:
            return (), -1
        names += _TEMPLATE_PARAMETER.findall(text[header.end() : found.start()].rstrip())
        end = found.end()
    return tuple(map(sys.intern, names)), end


def _read_function(text: str, start: int, scope: Scope) -> bool:
    if not (called := _declarator(text, start)):
        if "]" not in text or not text.rstrip().endswith(")"):
            return False
        scope.function, before = "operator", text  # a lambda
    else:
        scope.function, before = called[1] or called[2], text[: called.start()]
        scope.name_start, scope.parameters = scope.head + called.start(), scope.head + called.end()
        scope.specialised_for = "".join((called[3] or "").split()) or scope.specialised_for
    if before.rstrip().endswith(("::", "~")) and (found := _QUALIFIERS.search(before[-300:])):
        scope.path += tuple(WORD.findall(re.sub(_ANGLES, "", found[0])))
    if scope.template_parameters or scope.has(Trait.MEMBER):
        scope.traits |= Trait.INLINE
    for trait, mark in _MARK_PATTERNS.items():
        if mark.search(before):
            scope.traits |= trait
    if "target" in text and _OWN_TARGET.search(text):
        scope.traits |= Trait.OWN_TARGET
    return True


def _declarator(text: str, start: int) -> re.Match[str] | None:
    """The first name with parentheses that is no attribute and, if there is one, no macro."""
    macro = None
    while found := _CALLED.search(text, start):
        name = found[1] or found[2]
        if not _NO_FUNCTION.fullmatch(name):
            if not name.isupper():
                return found
            macro = macro or found
        start = closing_parenthesis(text, found.end(), len(text))
    return macro
