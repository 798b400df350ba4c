"""The entries that have a name, spelled as in the tables."""

from functools import lru_cache
from typing import NamedTuple

from ptxq.index import rows
from ptxq.model.kinds import DECLARED_KINDS, Category, Kind, LinkType
from ptxq.model.vendors import Arch


class Match(NamedTuple):
    entry: int
    category: str
    name: str  # the entry's own
    arch: str  # of the name that matched
    matched: str  # that name as the tables spell it
    kind: str
    link: str
    suffix: str  # overload types, from the query or from the link
    detail: str
    overloads: str
    releases: int | None
    removed: bool
    target: str = ""  # where one was asked for: only the links that hold on it count


_SELECT = """
    SELECT id, category, e.name, coalesce(n.arch, e.arch), n.name, n.kind, link,
        coalesce(suffix, ''), coalesce(detail, ''), coalesce(overloads, ''), releases,
        until IS NOT NULL
    FROM names n JOIN entries e ON id = entry
    WHERE n.name = ? AND link != 'ir' AND (link != 'step' OR n.kind IN ('ptx', 'gcn'))
    ORDER BY entry, place
"""


def on_arch(matches: list[Match], arch: str) -> list[Match]:
    """One architecture's matches. A generic intrinsic counts where that has a name for it."""
    has_name = "SELECT 1 FROM names WHERE entry = ? AND arch = ? AND link != 'step'"
    return [match for match in matches if match.arch == arch] or [
        match._replace(arch=arch)
        for match in matches
        if match.arch == Arch.GENERIC and rows(has_name, match.entry, arch)
    ]


def exactly(name: str) -> list[Match]:
    """Every match of a name that is spelled just as in the tables."""
    return with_other_spellings([match for match in in_any_case(name) if match.matched == name])


def with_other_spellings(matches: list[Match]) -> list[Match]:
    """Adds what a PTX opcode means with its defaults or its modifiers written another way."""
    return matches + [
        other
        for match in matches
        if match.link == LinkType.ALIAS
        for spelling in match.detail.split()
        for other in in_any_case(spelling)
        if other.kind == Kind.PTX
    ]


def closest(matches: list[Match]) -> list[Match]:
    """Drops each match that another makes beside the point."""
    if len(matches) == 1:
        return matches
    matches = [match for match in matches if match.link != LinkType.STEP] or matches
    matches = [match for match in matches if not match.removed] or matches
    matches = [match for match in matches if match.kind in DECLARED_KINDS] or matches
    # An instruction that an intrinsic becomes leads to the intrinsic.
    operations = [
        match for match in matches if match.category in (Category.INTRINSIC, Category.FUNCTION)
    ]
    served = {match.kind for match in operations} | ({""} if operations else set())
    strongest: dict[tuple[int, str, str], Match] = {}
    for match in sorted(matches, key=lambda match: (match.entry, match.link != LinkType.SAME)):
        if match in operations or match.kind not in served:
            strongest.setdefault((match.entry, match.arch, match.suffix), match)
    return list(strongest.values())


@lru_cache(maxsize=1024)
def in_any_case(name: str) -> tuple[Match, ...]:
    return tuple(Match(*row) for row in rows(_SELECT, name))
