"""Which words of a function are constants, variables, or depend on a template's parameters."""

import re
from functools import cached_property
from itertools import accumulate

from ptxq.model.span import Span
from ptxq.syntax.c.heads import Scope
from ptxq.syntax.c.lexer import WORD
from ptxq.syntax.c.mentions import LAUNCH_VARIABLES
from ptxq.syntax.c.source import Source, offsets_of

_PLAIN_TYPE = re.compile(
    r"void|bool|char|short|int|long|float|double|signed|unsigned|const|volatile|__restrict(?:__)?"
    r"|size_t|u?int\d*(?:_t)?|(?:u?(?:char|short|int|long)|float|double)[1-4]|_*half2?|true|false"
    r"|(?:static|reinterpret|const)_cast|nullptr|warpSize|\d\w*"
)
_DECLARATION = re.compile(
    r"(?<=[;{}(,:])\s*+((?:[\w:]++\s*+(?:<[^;{}()]{0,200}>)?[\s*&]*+){1,8}?)(?<=[\s*&>])"
    r"([A-Za-z_]\w*+)\s*+(?=[=;,)\[{:])(?!==|::)(?:[={]([^;]{0,300}))?"
)
_FURTHER_DECLARATOR = re.compile(r",[\s*&]*+(\w++)\s*+=(?!=)")
_MEMBER = re.compile(
    r"[;{}:]\s*+(?>(?:unsigned|int|bool|float|long|size_t|u?int\d+_t)\s++)++(?:\w+\s*,\s*)*\Z"
)
_NO_TYPE = re.compile(r"\b(?:return|else|case|goto|typename|using|typedef|class|struct)\b")
_CONSTANT = re.compile(
    r"\b(?:(?:constexpr|const)\b[^=(),;*&{}]{0,200}[=({]|enum\b[^;{}]{0,200}\{[^}]*)"
)
_INTEGER = re.compile(
    r"\b(const(?:expr)?\s++)?(?:unsigned\s++)?(?:bool|int|unsigned|u?int\d+_t|auto)"
    r"\s++(\w++)\s*+(?:=([^;,{}]{1,200}+);)?"
)
_PLAIN_NAME = re.compile(r"(?<![\w.:>])(?>\w++::)*+[A-Za-z_]\w*+(?!\s*+(?:\(|::))")
_UP_TO_BRACKET = re.compile(r"<((?>[^<>(,{]*+[,>])*+)")
_UNSIGNED = re.compile(r"(?:unsigned|size_t|uint)[^<]*>")
_INTEGER_LITERAL = re.compile(r"-?\d\w*|true|false")
_LONGEST_CONDITION = 20_000
_UNEVALUATED = re.compile(r"\b(?:sizeof|decltype|alignof)\b[.\s]*+\((?>[^()]|\([^()]*\))*+\)")
_OPERAND = re.compile(r"(\.|->|::)?\s*+\b([A-Za-z_]\w*+)\s*+(\(|::|<(?=[\w\s:,]*>))?")
_GPU_FUNCTION = re.compile(
    r"__(?!builtin_(?!amdgcn_work)|nvvm_reflect|is|has)|get_\w+_id|atomic|clock"
)
_LOGIC = re.compile(r"&&|\|\||\b(?:and|or)\b")


class Constants:
    """The names that a file declares as constant, in any scope."""

    def __init__(self, source: Source) -> None:
        self._source, self._code = source, source.code

    def __contains__(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def values(self) -> dict[str, str]:
        """Of the integers and truth values whose name nothing else in the file is given."""
        found: dict[str, str] = {}
        for is_constant, name, value in _INTEGER.findall(self._code):
            found[name] = value if is_constant and found.get(name, value) == value else ""
        return {name: value for name, value in found.items() if value}

    def value_in(self, qualifiers: tuple[str, ...], name: str) -> str | None:
        """Of one that a namespace or a plain class declares."""
        is_meant = self._homes.get(name, ())[-len(qualifiers) :] == qualifiers
        return self.values.get(name) if is_meant else None

    @cached_property
    def _homes(self) -> dict[str, tuple[str, ...]]:
        found = {}
        for each in _INTEGER.finditer(self._code):
            scope = self._source.scopes.at(each.start())
            if scope.path and not (scope.function or scope.template_parameters):
                found[each[2]] = scope.path
        return found

    @cached_property
    def _names(self) -> set[str]:
        return {word for found in _CONSTANT.finditer(self._code) for word in WORD.findall(found[0])}


class Variables:
    """The parameters and locals of a function. `around` holds those of its class."""

    def __init__(self, code: str, function: Scope, around: Span, constants: Constants) -> None:
        self._function, self._constants = function, constants
        self._types: dict[str, str] = {}
        self._values: dict[str, str] = {}  # of the locals that are `const`
        self._code, self._around = code, around
        start = function.parameters or function.body
        while found := _DECLARATION.search(code, start, function.end):
            start = found.end(2)
            if not _NO_TYPE.search(found[1]):
                self._declare(found[1], found[2], None if start < function.body else found[3])

    def type_of(self, name: str) -> str:
        """Empty where it is not known, as that of an `auto` is not."""
        declared = self._types.get(name, "")
        is_open = {"auto", *self._function.template_parameters} & set(WORD.findall(declared))
        return "" if is_open else declared

    def may_be_constant(self, condition: str) -> bool:
        """Whether the compiler may know the value of some part, as it cannot that of `i < n`."""
        return not all(self._varies(part, 0) for part in _LOGIC.split(condition))

    def with_varying_parts(self, condition: str, value: bool) -> str:
        """A plain chain of `&&` and `||`, with a value for each part that varies at run time."""
        inner = (
            condition[1:-1]
            if condition.startswith("(") and _is_balanced(condition[1:-1])
            else condition
        )
        parts = _LOGIC.split(inner)
        if not all(map(_is_balanced, parts)):
            return condition
        signs = [*_LOGIC.findall(inner), ""]
        fixed = (str(int(value)) if self._varies(part, 0) else part for part in parts)
        return " ".join(f"{part} {sign}" for part, sign in zip(fixed, signs, strict=True))

    def with_values(self, condition: str, arguments: str = "") -> str:
        """With what the file's constants stand for, and the template's literal arguments."""
        parameters, given = self._function.template_parameters, self._literals_among(arguments)

        def value_of(found: re.Match[str]) -> str:
            *qualifiers, name = found[0].split("::")
            if qualifiers:
                value = self._constants.value_in(tuple(qualifiers), name)
                return f"({value})" if value and qualifiers[0] not in parameters else found[0]
            is_other = name in parameters or (name in self._types and name not in self._values)
            value = given.get(name) if is_other else self._constants.values.get(name)
            return f"({value})" if value else name

        for _ in range(3):
            condition = _PLAIN_NAME.sub(value_of, condition)[:_LONGEST_CONDITION]
        return condition

    def may_depend(self, expression: str) -> bool:
        """Whether its type or value may depend on the parameters of a template."""
        if not self._function.template_parameters:
            return False
        for sign, word, _ in _OPERAND.findall(expression):
            if not (sign == "." or word in LAUNCH_VARIABLES or _PLAIN_TYPE.fullmatch(word)):
                words = WORD.findall(self._types.get(word, word))
                if word in self._values or not all(map(_PLAIN_TYPE.fullmatch, words)):
                    return True
        return False

    def _literals_among(self, arguments: str) -> dict[str, str]:
        """By their parameters. A bracket in either list may hold commas, so it ends the count."""
        function = self._function
        if not arguments or self._code.count("<", function.head, function.name_start) != 1:
            return {}
        given = _UP_TO_BRACKET.findall(arguments)[0].rstrip(">").split(",")
        if _UNSIGNED.search(self._code, function.head, function.name_start):
            given = [f"{each}u" if each.isdigit() else each for each in given]
        pairs = zip(function.template_parameters, given, strict=False)
        return {name: value for name, value in pairs if _INTEGER_LITERAL.fullmatch(value)}

    def _declare(self, type_: str, name: str, value: str | None) -> None:
        is_constant = "const" in type_ and "*" not in type_ and "&" not in type_
        for each in name, *_FURTHER_DECLARATOR.findall(value or ""):
            self._types[each] = type_
            self._values.pop(each, None)
            if is_constant and value is not None:
                self._values[each] = "" if "constexpr" in type_ else value

    def _is_member(self, name: str) -> bool:
        """Whether the class around the function has such a variable."""
        start, end = self._around
        text = self._code[start:end]
        return any(_MEMBER.search(text, max(at - 60, 0), at) for at in offsets_of(name, text))

    def _varies(self, expression: str, depth: int) -> bool:
        operands = _OPERAND.findall(_UNEVALUATED.sub("0", expression))
        return any(self._operand_varies(sign, word, after, depth) for sign, word, after in operands)

    def _operand_varies(self, sign: str, word: str, after: str, depth: int) -> bool:
        if sign in (".", "::") or word in self._function.template_parameters:
            return False
        if after in ("(", "::") or (after and word not in self._types):
            return after == "(" and bool(_GPU_FUNCTION.match(word))
        if word in self._values:
            return depth < 4 and self._varies(self._values[word], depth + 1)
        if word in self._types or word in LAUNCH_VARIABLES or word == "this":
            return True
        if self._is_member(word):
            return True
        # It is declared out of sight, where a name with capitals is mostly a constant's.
        is_plain = word.islower() and not word.startswith("__") and word != "not"
        return is_plain and not _PLAIN_TYPE.fullmatch(word) and word not in self._constants


def _is_balanced(text: str) -> bool:
    depths = list(accumulate((each == "(") - (each == ")") for each in text))
    return not depths or (min(depths) >= 0 and not depths[-1])
