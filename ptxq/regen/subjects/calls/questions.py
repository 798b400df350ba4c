"""Which intrinsic to try for each constant argument, on which processor, and with which values."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from ptxq.model.statuses import Compiles
from ptxq.regen.subjects.calls.sweeping import Values, values_to_try
from ptxq.regen.subjects.families.meanings import meanings
from ptxq.regen.subjects.intrinsics.rows import IntrinsicRow
from ptxq.regen.subjects.support.intrinsics.probes import Attempt
from ptxq.regen.subjects.support.rows import SupportRow
from ptxq.regen.subjects.targets.rows import TargetRow
from ptxq.regen.tools.gpus import processor_order, wave_sizes
from ptxq.regen.tools.tables import curated_toml
from ptxq.syntax.ir.arguments import ir_call_at
from ptxq.syntax.ir.overloads import split_signature


class WorkingCall(NamedTuple):
    """A probe that compiles, with constants that may be changed."""

    name: str
    variant: str
    targets: frozenset[str]
    wave: int | None
    attempt: Attempt

    def with_values(self, values: dict[int, int]) -> Attempt:
        text = self.attempt.text
        found = re.search(rf"call [^@]*@({re.escape(self.name)}[\w.]*)\(", text)
        assert found
        arguments = ir_call_at(text, found[1], found.end() - 1).arguments
        for place in sorted(values, reverse=True):
            (start, end), type_ = arguments[place].span, arguments[place].type
            text = f"{text[:start]}{type_} {values[place]}{text[end:]}"
        return self.attempt._replace(text=text)


class Sweep(NamedTuple):
    """One argument of intrinsics that are alike."""

    members: tuple[tuple[str, int], ...]  # names and places; the first names the sweep
    values: Values
    by_type: bool
    given: int | None  # the place of a flag that is tried both ways
    is_doubted: bool


class Question(NamedTuple):
    sweep: Sweep
    type: str
    given: int | None  # the flag's value
    call: WorkingCall
    place: int

    def attempt(self, value: int) -> Attempt:
        flag = {} if self.sweep.given is None else {self.sweep.given: self.given or 0}
        return self.call.with_values({self.place: value, **flag})


def working_calls(support: Sequence[SupportRow]) -> dict[str, list[WorkingCall]]:
    found: dict[str, list[WorkingCall]] = {}
    probe = ""
    for row in support:
        probe = row.probe or probe
        if row.status == Compiles.YES:
            attempt = Attempt(row.harness.partition("-")[0], probe.replace("\\n", "\n"))
            call = WorkingCall(row.name, row.variant, frozenset(row.targets), row.wave, attempt)
            found.setdefault(row.name, []).append(call)
    # Halves have quirks of their own, so another type should speak for an intrinsic.
    return {name: sorted(own, key=_is_of_halves) for name, own in found.items()}


def all_sweeps(intrinsics: Sequence[IntrinsicRow]) -> list[Sweep]:
    """For every integer `immarg` of these intrinsics, and the variables that are listed."""
    named = meanings({row.name: row.signature for row in intrinsics})
    groups: dict[object, Sweep] = {}
    for row in intrinsics:
        names = named[row.name].arguments if row.name in named else []
        for place, parameter in enumerate(split_signature(row.signature)[1]):
            name = names[place] if names else str(place)
            rule, width = _rule(row.name, name), re.match(r"i(\d+)\b", parameter)
            if not width or not ("immarg" in parameter or rule.get("variable")):
                continue
            key = (_kin(row.name), name, parameter)
            sweep = groups.get(key) or _sweep(rule, parameter, int(width[1]), names)
            groups[key] = sweep._replace(members=(*sweep.members, (row.name, place)))
    return list(groups.values())


def target_classes(targets: Sequence[TargetRow]) -> list[tuple[str, ...]]:
    """The processors that share a sweep."""
    telling = set(_curated()["features"].split())
    classes: dict[object, list[str]] = {}
    for row in sorted(targets, key=lambda each: processor_order(each.name)):
        is_amd, number, _, suffix = processor_order(row.name)
        features = frozenset(telling.intersection(row.llvm_features))
        key = (number, features) if is_amd else row.name if suffix else number // 10
        classes.setdefault(key, []).append(row.name)
    return list(map(tuple, classes.values()))


def questions_on(
    targets: Sequence[str], sweeps: Sequence[Sweep], calls: dict[str, list[WorkingCall]]
) -> Iterator[tuple[tuple[str, int], Question]]:
    """Each with the processor, the newest that compiles its call, and the wave size to ask in."""
    for sweep in sweeps:
        chosen: dict[str, tuple[str, WorkingCall, int]] = {}
        for target in reversed(targets):
            for name, place in sweep.members:
                for call in (each for each in calls[name] if target in each.targets):
                    type_ = call.variant.partition(".")[0] if sweep.by_type else ""
                    chosen.setdefault(type_, (target, call, place))
        for type_, (target, call, place) in chosen.items():
            wave = call.wave or (wave_sizes(target)[0] if target.startswith("gfx") else 0)
            for given in (None,) if sweep.given is None else (0, 1):
                yield (target, wave), Question(sweep, type_, given, call, place)


def _is_of_halves(call: WorkingCall) -> bool:
    return call.name.startswith("llvm.amdgcn.image.") and "f16" in call.variant


def _rule(intrinsic: str, name: str) -> dict[str, Any]:
    rules = (
        each
        for each in _curated()["argument"]
        if name in each["name"].split()
        and re.fullmatch(each.get("within", ".*"), intrinsic.removeprefix("llvm."))
    )
    return next(rules, {})


def _sweep(rule: dict[str, Any], parameter: str, bits: int, names: list[str]) -> Sweep:
    declared = re.search(r"range\(\w+ (-?\d+), (-?\d+)\)", parameter)
    span = range(int(declared[1]), int(declared[2])) if declared else range(0)
    values = values_to_try(bits, rule.get("values", ""), rule.get("is_bits", False), span)
    if "up_to" in rule:
        values = Values(tuple(each for each in values.first if 0 <= each <= rule["up_to"]))
    given = names.index(rule["given"]) if "given" in rule else None
    return Sweep((), values, rule.get("by_type", False), given, rule.get("doubt", False))


def _kin(name: str) -> object:
    for pattern in _curated()["alike"]:
        if found := re.fullmatch(pattern, name.removeprefix("llvm.")):
            return pattern, found.groups()
    return name


@cache
def _curated() -> dict[str, Any]:
    return curated_toml("calls/sweeps")
