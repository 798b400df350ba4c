"""Overloaded intrinsics: reading a type suffix, and putting its types into a signature."""

import re
from collections.abc import Sequence
from functools import lru_cache

FLOATS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
    "ppcf128": "ppc_fp128",
}
_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128}
_FLOAT_OF_BITS = {16: "half", 32: "float", 64: "double", 128: "fp128"}
_OTHERS = {"x86amx": "x86_amx", "x86mmx": "<1 x i64>", "Metadata": "metadata", "isVoid": "void"}
_COUNT = r"[1-9][0-9]{0,6}"
_HEAD = (
    rf"(?P<plain>i{_COUNT}|{'|'.join([*FLOATS, *_OTHERS])})|p(?P<space>[0-9]{{1,8}})"
    rf"|(?P<group>nxv|v|a)(?P<count>{_COUNT})|(?P<struct>sl_)"
    r"|t(?P<target>(?:riscv|aarch64|amdgcn|spirv|dx)\.[A-Za-z.]+)"
)
_VECTOR = r"<(vscale x )?(\d+) x (.+)>"
_DEEPEST = 8


def parse_suffix(suffix: str) -> list[str] | None:
    """`v4f32.p1` as IR types, or None where it is not a list of types."""
    types = []
    rest = "." + suffix
    while rest.startswith("."):
        if (parsed := _parse_type(rest[1:], 0)) is None:
            return None
        type_, rest = parsed
        types.append(type_)
    return None if rest else types


def suffix_problem(name: str, overloads: Sequence[str], suffix: str) -> str:
    """Why an intrinsic cannot take a suffix; empty where it can."""
    if not overloads:
        return f"{name} is not overloaded, so it takes no suffix"
    if (types := parse_suffix(suffix)) is None:
        return f"{name} is overloaded, but .{suffix} is not a list of types"
    # Fewer types pass: older releases wrote fewer, and LLVM's parser completes them.
    if len(types) > len(overloads) or not all(map(fits, types, overloads)):
        return f".{suffix} does not fit {name}, which is overloaded on: {', '.join(overloads)}"
    return ""


def fits(type_: str, constraint: str) -> bool:
    """Whether a type may stand for an overload of that class; `any` takes all."""
    vector = re.fullmatch(_VECTOR, type_)
    scalar = vector[3] if vector else type_
    return {
        "integer": scalar[0] == "i",
        "float": scalar in FLOATS.values(),
        "vector": vector is not None,
        "pointer": type_.startswith("ptr"),
        "pointers": vector is not None and scalar.startswith("ptr"),
    }.get(constraint, True)


def instantiate(signature: str, types: Sequence[str]) -> str | None:
    """The signature with `T0`, `T1`… filled in, or None where a tied type cannot be derived."""

    def fill(match: re.Match[str]) -> str:
        if match[4]:
            return types[int(match[4])]
        return _derive(match[1], types[int(match[2])], re.sub(tied, fill, match[3] or ""))

    tied = r"\b(?!range)([a-z_]+)\(T(\d+)(?:, ([\w ]+(?:\(\w+\))?))?\)|\bT(\d+)\b"
    try:
        return re.sub(tied, fill, signature)
    except (KeyError, IndexError, ValueError):
        return None


def declaration(name: str, signature: str) -> str:
    """`i32 (i1)` as `declare i32 @name(i1)`."""
    returns, parameters = split_signature(signature)
    return f"declare {returns} @{name}({', '.join(parameters)})"


def declare_line(
    name: str, signature: str | None, overloads: int, suffix: str | None
) -> str | None:
    """The declaration for a suffix, or None where that does not give every type."""
    if signature is None:
        return None
    if not overloads:
        return declaration(name, signature)
    if len(types := parse_suffix(suffix or "") or []) != overloads:
        return None
    concrete = instantiate(signature, types)
    return concrete and declaration(f"{name}.{suffix}", concrete)


def split_signature(signature: str) -> tuple[str, list[str]]:
    """The result and the parameters, each with its attributes."""
    returns, _, listed = signature.partition(" (")
    parameters, depth = [""], 0
    for piece in listed[:-1].split(", "):
        parameters[-1] += piece
        depth += sum(map(piece.count, "({[<")) - sum(map(piece.count, ")}]>"))
        if depth:
            parameters[-1] += ", "
        else:
            parameters.append("")
    return returns, [parameter for parameter in parameters if parameter]


@lru_cache(maxsize=1024)
def _parse_type(text: str, depth: int) -> tuple[str, str] | None:
    head = re.match(_HEAD, text)
    if head is None or depth > _DEEPEST:
        return None
    rest = text[head.end() :]
    if plain := head["plain"]:
        return FLOATS.get(plain) or _OTHERS.get(plain, plain), rest
    if space := head["space"]:
        # Before opaque pointers, the pointee followed: p1i8.
        pointee = _parse_type(rest, depth + 1)
        pointer = f"ptr addrspace({int(space)})" if int(space) else "ptr"
        return pointer, pointee[1] if pointee else rest
    if head["struct"]:
        members = []
        while member := _parse_type(rest, depth + 1):
            members.append(member[0])
            rest = member[1]
        return (f"{{ {', '.join(members)} }}", rest[1:]) if rest[:1] == "s" else None
    if head["target"]:
        return _parse_target_type(head["target"], rest, depth)
    if (element := _parse_type(rest, depth + 1)) is None:
        return None
    if head["group"] != "a" and element[0][0] in "<[{":
        return None
    shape = {"v": "<{} x {}>", "nxv": "<vscale x {} x {}>", "a": "[{} x {}]"}[head["group"]]
    return shape.format(head["count"], element[0]), element[1]


def _parse_target_type(name: str, rest: str, depth: int) -> tuple[str, str] | None:
    if rest[:1] != "_":
        return (f'target("{name[:-1]}")', rest) if name.endswith("t") else None
    parts = [f'"{name}"']
    while rest[:1] == "_":
        number = re.match(r"_([0-9]+)", rest)
        part = (number[1], rest[number.end() :]) if number else _parse_type(rest[1:], depth + 1)
        if part is None:
            return None
        parts.append(part[0])
        rest = part[1]
    return (f"target({', '.join(parts)})", rest[1:]) if rest[:1] == "t" else None


def _derive(relation: str, type_: str, argument: str) -> str:
    vector = re.fullmatch(_VECTOR, type_)
    if vector is None:
        if relation == "shaped_like":
            return argument
        return _resized(type_, {"widened": 2, "narrowed": 0.5}[relation])
    lanes, element = int(vector[2]), vector[3]
    match relation:
        case "element":
            return element
        case "shaped_like":
            element = argument
        case "widened" | "narrowed":
            element = _resized(element, 2 if relation == "widened" else 0.5)
        case "subdivided":
            lanes, element = lanes * int(argument), _resized(element, 1 / int(argument))
        case "fraction":
            lanes //= int(argument)
        case _:
            element = f"i{_bits(element)}"
    if not lanes:
        raise ValueError(type_)
    return f"<{vector[1] or ''}{lanes} x {element}>"


def _bits(scalar: str) -> int:
    return _FLOAT_BITS.get(scalar) or int(scalar[1:])


def _resized(scalar: str, factor: float) -> str:
    bits = int(_bits(scalar) * factor)
    if not bits:
        raise ValueError(scalar)
    return _FLOAT_OF_BITS[bits] if scalar in _FLOAT_BITS else f"i{bits}"
