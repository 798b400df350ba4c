"""Whether an integer expression has 64 bits, by C's conversions. `long` has, as on Linux."""

import re
from collections.abc import Callable, Sequence

# True for 64 bits, False for fewer, and None where it cannot be told.
IsWide = bool | None

_TOKEN = re.compile(r"\d[\w']*+|[A-Za-z_]\w*+(?>\s*::\s*\w++)*+|<<|>>|[<>=!]=|&&|\|\||->|::|\S")
_LITERAL = re.compile(r"(0x[\da-f]+|0b[01]+|\d{1,30})(u?)(l{0,2})(u?)")
_QUALIFIERS = re.compile(
    r"\b(?:const|constexpr|volatile|static|inline|register|extern|typename|__\w+__|__restrict"
    r"|(?:cuda\s*::\s*)?std\s*::)(?!\w(?<!::\w))|&|^\s*::"
)
_WIDE_TYPE = re.compile(r"(?:\w+ )?long(?: \w+)*|_*u?int64_t|ulong|s?size_t|u?intptr_t|ptrdiff_t")
_NARROW_TYPE = re.compile(
    r"(?:(?:(?:un)?signed|int|short|char|bool)(?: |$))+|_*u?int(?:8|16|32)_t|uint|ushort"
)
_WIDE_CONSTANT = re.compile(r"(?:U?L?LONG|U?INT64|SIZE)_MAX|UINT64_C")
_NARROW_CONSTANT = re.compile(r"(?:U?INT|U?INT32)_MAX|UINT32_C|true|false")
_CASTS = ("static_cast", "reinterpret_cast")
_PAIRS = {"(": ")", "[": "]", "{": "}"}
_TRUTHS = ("<", ">", "<=", ">=", "==", "!=", "&&", "||")
_MOST_TOKENS = 200


def bare_type(text: str) -> str:
    """Without what does not change its size."""
    return " ".join(_QUALIFIERS.sub(" ", text).split())


def is_wide_type(bare: str) -> IsWide:
    """Of the types that the language and its library name."""
    if _WIDE_TYPE.fullmatch(bare):
        return True
    return False if _NARROW_TYPE.fullmatch(bare) else None


def is_wide(expression: str, of_name: Callable[[str], IsWide]) -> IsWide:
    """`of_name` tells of a type, a variable, an array's elements, or what a function returns.

    It gets a name with its qualifiers.
    """
    tokens = _TOKEN.findall(expression)
    return _Expression(of_name).whole(tokens) if len(tokens) <= _MOST_TOKENS else None


class _Expression:
    def __init__(self, of_name: Callable[[str], IsWide]) -> None:
        self._of_name = of_name

    def whole(self, tokens: Sequence[str]) -> IsWide:
        """Splits at the operators that bind least."""
        operators = _binary_operators(tokens)
        marks = [tokens[place] for place in operators]
        if "?" in marks and ":" in marks:
            question, colon = operators[marks.index("?")], operators[marks.index(":")]
            return self._widest([tokens[question + 1 : colon], tokens[colon + 1 :]])
        for level in (("&&", "||"), ("|", "^", "&"), _TRUTHS, ("<<", ">>"), tuple("+-*/%")):
            if not (cuts := [place for place in operators if tokens[place] in level]):
                continue
            if level[0] in _TRUTHS:
                return False
            bounds = zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
            operands = [tokens[start + 1 : end] for start, end in bounds]
            return self._widest(operands[:1] if "<<" in level else operands)
        return None if operators or not tokens else self._operand(tokens)

    def _widest(self, operands: list[Sequence[str]]) -> IsWide:
        found = set(map(self.whole, operands))
        return True if True in found else None if None in found else False

    def _operand(self, tokens: Sequence[str]) -> IsWide:
        first = tokens[0]
        if first in "~+-":
            return self.whole(tokens[1:])
        if first == "!":
            return False
        if first == "(":
            end = _closing(tokens, 0)
            is_cast = end + 1 < len(tokens) and tokens[end + 1] not in (".", "->", "[")
            if is_cast:
                return self._type(tokens[1:end])
            return self.whole(tokens[1:end]) if end + 1 == len(tokens) else None
        if first in _CASTS and ">" in tokens:
            return self._type(tokens[2 : tokens.index(">")])
        if first[0].isdigit():
            return _is_wide_literal(first) if len(tokens) == 1 else None
        if len(tokens) > 1 and (tokens[1] not in _PAIRS or _closing(tokens, 1) + 1 < len(tokens)):
            return None  # a member, or a template
        if _WIDE_CONSTANT.fullmatch(first) or _NARROW_CONSTANT.fullmatch(first):
            return bool(_WIDE_CONSTANT.fullmatch(first))
        return self._type([first])

    def _type(self, tokens: Sequence[str]) -> IsWide:
        bare = bare_type(" ".join(tokens))
        known = is_wide_type(bare)
        name = re.sub(r"\s*::\s*", "::", bare)
        is_name = all(map(str.isidentifier, name.split("::")))
        return self._of_name(name) if known is None and is_name else known


def _is_wide_literal(text: str) -> IsWide:
    if not (found := _LITERAL.fullmatch(text.lower().replace("'", ""))):
        return None
    digits, is_unsigned = found[1], found[2] or found[4]
    if digits.startswith("0") and digits.isdigit():
        digits = "0o" + digits.replace("8", "7").replace("9", "7")  # those are errors anyway
    # Only a decimal with no suffix passes from `int` to `long` without trying `unsigned`.
    return bool(found[3]) or int(digits, 0) >= 1 << (32 if is_unsigned or digits[0] == "0" else 31)


def _binary_operators(tokens: Sequence[str]) -> list[int]:
    """The places of those outside all brackets."""
    places, place, follows_operand = [], 0, False
    while place < len(tokens):
        token = tokens[place]
        if token in _PAIRS:
            end = _closing(tokens, place)
            # `(unsigned)-1` is a cast, and `(a) - 1` is not.
            inside = bare_type(" ".join(tokens[place + 1 : end]))
            is_cast = not follows_operand and token == "(" and is_wide_type(inside) is not None
            place, follows_operand = end, not is_cast
        elif token == "<" and (end := _end_of_template_arguments(tokens, place)):
            place = end
        elif token[0].isalnum() or token[0] == "_":
            follows_operand = True
        elif token not in (".", "->", "::"):
            places += [place] if follows_operand else []
            follows_operand = False
        place += 1
    return places


def _end_of_template_arguments(tokens: Sequence[str], opening: int) -> int:
    """0 where the `<` compares."""
    ends = (place for place in range(opening, len(tokens)) if tokens[place] in (">", ">>", "?"))
    end = next(ends, 0)
    is_followed = tokens[end + 1 : end + 2] in (["("], ["::"], ["{"], [])
    return end if end and tokens[end] != "?" and is_followed else 0


def _closing(tokens: Sequence[str], opening: int) -> int:
    depth = 0
    for place in range(opening, len(tokens)):
        depth += (tokens[place] in _PAIRS) - (tokens[place] in _PAIRS.values())
        if not depth:
            return place
    return len(tokens)
