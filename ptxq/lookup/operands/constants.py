"""The values that the compilers took for a constant argument, and the objections to any other."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ptxq.index import rows
from ptxq.lookup.immediates.prose import series
from ptxq.lookup.targets.processors import processors
from ptxq.model.operands import Objection
from ptxq.model.statuses import Compiles
from ptxq.model.vendors import VENDORS

_C_BITS = {"bool": 1, "char": 8, "short": 16, "long": 64, "int64_t": 64, "uint64_t": 64, "int": 32}
_MOST_RANGES = 4


class Measured(NamedTuple):
    type: str
    given: str
    status: Compiles
    ranges: tuple[range, ...]
    targets: frozenset[str]
    reason: str

    def holds(self, value: int) -> bool:
        return any(value in each for each in self.ranges)


@lru_cache(maxsize=4096)
def measured_of(name: str) -> dict[int, tuple[Measured, ...]]:
    """For each argument of an intrinsic or a builtin that was swept, by its place."""
    if shared := rows("SELECT sweeps FROM swept_intrinsic WHERE name = ?", name):
        sweeps = re.findall(r"(\d+)=(\S+):(\d+)", shared[0][0])
    else:
        own = rows("SELECT DISTINCT place FROM constant_values WHERE name = ?", name)
        sweeps = [(place, name, place) for (place,) in own]
    return {int(place): _sweep(other, int(at)) for place, other, at in sweeps}


def objections_to(
    value: int, measured: Sequence[Measured], type_: str, others: Mapping[int, int]
) -> Iterator[Objection]:
    """Their reasons lack a subject. `others` has the call's constants, by place."""
    given = {"", *(f"{place}={each}" for place, each in others.items())}
    fitting = [each for each in measured if each.given in given]
    types = {each.type for each in fitting}
    # Where the type is not known, only what all types agree on is sure.
    fitting = [each for each in fitting if each.type == type_ or type_ not in types]
    for targets in _classes(frozenset(each.targets for each in fitting)):
        own = [each for each in fitting if targets <= each.targets]
        holding = [each for each in own if each.holds(value)]
        if not holding:
            yield Objection(targets, Compiles.UNKNOWN, "was not probed")
        elif refusal := next((each for each in holding if each.status != Compiles.YES), None):
            is_sure = all(each.status == Compiles.NO for each in holding)
            words = refusal.reason.replace("@VALUE@", str(value))
            if is_sure:
                yield Objection(targets, Compiles.NO, f"is {_not_among(own)} ({words})")
            else:
                yield Objection(targets, Compiles.UNKNOWN, f"is in doubt ({words})")


def objections_to_scope(builtin: str, place: int, literal: str) -> Iterator[Objection]:
    """`literal` is a string of C, with its quotes."""
    query = "SELECT status, literals, reason FROM scope_names WHERE name = ? AND place = ?"
    found = {
        each: (Compiles(status), reason)
        for status, literals, reason in rows(query, builtin, place)
        for each in literals.split()
    }
    status, reason = found.get(literal, (Compiles.UNKNOWN, ""))
    if status != Compiles.YES:
        usual = (k for k, (said, _) in found.items() if said == Compiles.YES and "-" not in k)
        words = f"is refused ({reason})" if reason else "was not probed"
        advice = f"the usual ones are {series(list(usual), 'and')}"
        yield Objection(every_gpu(), status, f"scope {literal} {words}; {advice}")


def wrapped(value: int, bits: int) -> int:
    """As the tables hold it: signed, but 0 or 1 for a flag."""
    half = 1 << bits - 1
    return value & 1 if bits == 1 else (value + half) % (2 * half) - half


def c_integer_bits(declaration: str) -> int:
    """0 for any other type."""
    words = re.findall(r"\w+|[*<]", declaration)
    is_scalar = "*" not in words and "<" not in words
    return next((bits for word, bits in _C_BITS.items() if is_scalar and word in words), 0)


@cache
def every_gpu() -> frozenset[str]:
    return frozenset(each.name for arch in VENDORS for each in processors(arch))


@lru_cache(maxsize=1024)
def _sweep(name: str, place: int) -> tuple[Measured, ...]:
    found = rows(
        "SELECT type, given, status, ranges, targets, reason FROM constant_values"
        " WHERE name = ? AND place = ?",
        name,
        place,
    )
    return tuple(
        Measured(
            type_,
            given,
            Compiles(status),
            tuple(map(range_of, ranges.split())),
            frozenset(targets.split()) or every_gpu(),
            reason,
        )
        for type_, given, status, ranges, targets, reason in found
    )


def range_of(word: str) -> range:
    """`3` or `0..3`, which includes 3."""
    low, _, high = word.partition("..")
    return range(int(low), int(high or low) + 1)


@lru_cache(maxsize=256)
def _classes(groups: frozenset[frozenset[str]]) -> list[frozenset[str]]:
    """The sets of processors that no measurement tells apart."""
    classes: dict[frozenset[frozenset[str]], set[str]] = {}
    for target in sorted(frozenset().union(*groups)):
        classes.setdefault(frozenset(each for each in groups if target in each), set()).add(target)
    return list(map(frozenset, classes.values()))


def _not_among(measured: Iterable[Measured]) -> str:
    taken = {part for each in measured if each.status == Compiles.YES for part in each.ranges}
    if not 0 < len(taken) <= _MOST_RANGES:
        return "refused"
    words = [
        word
        for each in sorted(taken, key=lambda each: each.start)
        for word in ([f"{each[0]} to {each[-1]}"] if each[2:] else map(str, each))
    ]
    return f"refused; it can be {series(words, 'or')}"
