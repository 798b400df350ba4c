"""What an intrinsic was in each LLVM release, and what to do where it is gone."""

import re
from functools import lru_cache
from typing import NamedTuple

from ptxq.errors import NotFoundError
from ptxq.index import rows
from ptxq.lookup.targets.llvm_releases import checked_release, known_releases, releases_in
from ptxq.model.fixes import Action, Fixes, advise
from ptxq.model.statuses import Presence
from ptxq.syntax.ir.overloads import instantiate, parse_suffix, suffix_problem

_MOST_SUFFIX_PARTS = 24


class Definition(NamedTuple):
    """An intrinsic through a run of releases in which it stayed the same."""

    query: str
    name: str
    first: int
    last: int
    signature: str  # with opaque pointers, whatever the release
    overloads: tuple[str, ...]
    builtin: str | None
    upgrade: str | None  # what the newest LLVM does with such a call: see docs/history.md


class InRelease(NamedTuple):
    """What one release makes of a call."""

    name: str  # the intrinsic, without a suffix
    llvm: int
    status: Presence
    signature: str | None
    since: int | None
    until: int | None
    upgraded: bool
    replacement: str | None
    why: str  # a clause with {} for the intrinsic; empty where it is present
    fixes: Fixes

    @property
    def reason(self) -> str | None:
        return f"{self.why.format(self.name)}." if self.why else None


class Successor(NamedTuple):
    intrinsic: str  # with its overload suffix, where the replacement has one
    is_whole: bool  # one call of it is all of the replacement


def definition_in(name: str, release: int) -> Definition | None:
    """The definition of an intrinsic, named exactly and without a suffix, in one release."""
    return next((each for each in definitions_of(name) if each.first <= release <= each.last), None)


def took_suffix(name: str, suffix: str) -> bool:
    """Whether any release overloaded an intrinsic so that the suffix fits."""
    return any(not suffix_problem(name, each.overloads, suffix) for each in definitions_of(name))


@lru_cache(maxsize=4096)
def in_release(name: str, llvm: int | None = None) -> InRelease:
    """Whether a release (the newest by default) has a function name of IR, such as
    `llvm.memcpy.p0i8.p0i8.i64`. Raises NotFoundError where no release, nor libNVVM, has it.
    """
    release = checked_release(llvm) or known_releases()[-1]
    if not name.isascii():
        raise NotFoundError(name, "an intrinsic's name is ASCII")
    readings = [
        (each, types) for base, types in suffix_splits(name) for each in definitions_of(base)
    ]
    fitting = [(each, types) for each, types in readings if _takes(each, types)]
    for definition, types in fitting:
        if definition.first <= release <= definition.last:
            present = _answer(definition.name, release, Presence.PRESENT)
            return present._replace(signature=_filled(definition, types), upgraded=False)
    if not fitting:
        for base, types in suffix_splits(name):
            if (entry := _entry(base)) and not entry.releases and bool(types) <= entry.overloaded:
                return _answer(base, release, Presence.LIBNVVM_ONLY)
        raise NotFoundError(name, "no LLVM release from 7 on has an intrinsic of that name")
    intrinsic = fitting[0][0].name
    if definition_in(intrinsic, release):
        return _answer(intrinsic, release, Presence.OTHER_SUFFIX)
    earlier = any(each.last < release for each, _ in fitting)
    return _answer(intrinsic, release, Presence.REMOVED if earlier else Presence.TOO_NEW)


def plain_types(signature: str) -> str:
    """A signature without `immarg` and `range`, which a declaration need not repeat."""
    return re.sub(r"range\([^)]*\) | range\([^)]*\)| immarg", "", signature)


class _Entry(NamedTuple):
    releases: int
    since: int | None
    until: int | None
    replacement: str | None
    signature: str
    overloads: str
    builtin: str | None

    @property
    def overloaded(self) -> bool:
        return bool(self.overloads)


@lru_cache(maxsize=1024)
def _entry(name: str) -> _Entry | None:
    found = rows(
        "SELECT releases, since, until, replacement, signature, coalesce(overloads, ''), builtin"
        " FROM names n JOIN entries e ON id = entry"
        " WHERE n.name = ?1 AND e.name = ?1 AND category = 'intrinsic'",
        name,
    )
    return _Entry._make(found[0]) if found else None


@lru_cache(maxsize=4096)
def definitions_of(name: str) -> tuple[Definition, ...]:
    earlier = rows(
        "SELECT first, last, signature, overloads, builtin, upgrade FROM earlier_definition"
        " WHERE name = ? AND last ORDER BY last",
        name,
    )
    entry = _entry(name)
    if entry and entry.releases and entry.until is None:
        covered = earlier[-1][1] if earlier else 0
        own = [release for release in releases_in(entry.releases) if release > covered]
        earlier.append((own[0], own[-1], entry.signature, entry.overloads, entry.builtin, None))
    return tuple(
        Definition(name, name, first, last, signature, tuple(overloads.split()), builtin, upgrade)
        for first, last, signature, overloads, builtin, upgrade in earlier
    )


def suffix_splits(name: str) -> list[tuple[str, list[str]]]:
    """Each way to read a name as an intrinsic and a list of types, the longest intrinsic first."""
    splits: list[tuple[str, list[str]]] = [(name, [])]
    base = name
    for _ in range(min(name.count(".") - 1, _MOST_SUFFIX_PARTS)):
        base = base.rpartition(".")[0]
        # A typed pointer may point to a named struct, whose name is no type and may hold dots.
        suffix = re.sub(r"(?<=\d)s_.*?s(?=\.[pivf]\d|$)", "", name[len(base) + 1 :])
        if types := parse_suffix(suffix):
            splits.append((base, types))
    return splits


def _takes(definition: Definition, types: list[str]) -> bool:
    """The parser puts an overloaded intrinsic's suffix right, but no other may have one."""
    return not types or bool(definition.overloads)


def _filled(definition: Definition, types: list[str]) -> str:
    complete = len(types) == len(definition.overloads)
    return (complete and instantiate(definition.signature, types)) or definition.signature


def _answer(name: str, release: int, status: Presence) -> InRelease:
    entry, definitions = _entry(name), definitions_of(name)
    since = definitions[0].first if definitions else None
    until, replacement = (entry.until, entry.replacement) if entry else (None, None)
    last = rows("SELECT upgrade FROM earlier_definition WHERE name = ? ORDER BY last DESC", name)
    is_gone = status == Presence.LIBNVVM_ONLY or (status == Presence.REMOVED and until is not None)
    upgraded = is_gone and last[0][0] in ("upgraded", "dropped")
    why, fixes = _advice(name, release, status, replacement, upgraded)
    return InRelease(name, release, status, None, since, until, upgraded, replacement, why, fixes)


def _advice(
    name: str, release: int, status: Presence, replacement: str | None, upgraded: bool
) -> tuple[str, Fixes]:
    if status == Presence.PRESENT:
        return "", ()
    if status == Presence.OTHER_SUFFIX:
        return f"{{}} takes no type suffix in LLVM {release}", advise(Action.CALL_AS, name)
    definitions = definitions_of(name)
    before = [each.last for each in definitions if each.last < release]
    after = [each.first for each in definitions if each.first > release]
    if status == Presence.TOO_NEW:
        older = _forerunners(name, release)
        return f"{{}} came in LLVM {after[0]}", advise(Action.NEWER_LLVM, *older, version=after[0])
    if after:
        why = f"{{}} was dropped after LLVM {before[-1]}, and came back in {after[0]}"
        return why, advise(Action.NEWER_LLVM, version=after[0])
    why = f"{{}} was last in LLVM {before[-1]}" if before else "Only libNVVM defines {}"
    if upgraded:
        return why, advise(Action.PARSER_UPGRADES, replacement, version=known_releases()[-1])
    return why, advise(Action.USE, replacement) if replacement else ()


def successors(name: str) -> list[Successor]:
    """The intrinsics that the replacement of a name calls."""
    found = rows("SELECT intrinsic, is_whole FROM successor WHERE name = ? ORDER BY place", name)
    return [Successor(intrinsic, bool(is_whole)) for intrinsic, is_whole in found]


def _forerunners(name: str, release: int) -> list[str]:
    """The intrinsics of a release, and of the same architecture, that `name` later replaced."""
    found = rows(
        "SELECT name, intrinsic FROM successor JOIN entries USING (name)"
        " WHERE releases >> ?2 & 1 AND place < 2 AND instr(intrinsic, ?1)"
        " AND arch = (SELECT arch FROM entries WHERE name = ?1) ORDER BY name",
        name,
        release,
    )
    return [
        older
        for older, intrinsic in found
        if any(base == name for base, _ in suffix_splits(intrinsic))
    ]
