"""The LLVM releases that the tables cover, and the compilers behind them."""

from functools import cache

from ptxq.errors import PtxqError
from ptxq.index import rows
from ptxq.model.lifecycle import Lifecycle


def known_releases() -> list[int]:
    """The major releases of LLVM that the tables cover, oldest first."""
    return releases_in(_known_mask())


@cache
def _known_mask() -> int:
    return int(rows("SELECT max(releases) FROM entries WHERE id <= 100")[0][0] or 0)


def releases_in(mask: int) -> list[int]:
    return [release for release in range(mask.bit_length()) if mask >> release & 1]


def status_of(releases: int | None, until: int | None) -> str | None:
    """Whether an intrinsic lives. Other entries are not tracked across releases."""
    if releases is None:
        return None
    if not releases:
        return Lifecycle.LIBNVVM_ONLY.value
    return (Lifecycle.CURRENT if until is None else Lifecycle.REMOVED).value


def checked_release(release: int | None) -> int | None:
    if release is not None and release not in (known := known_releases()):
        raise PtxqError(f"the tables cover LLVM {known[0]} to {known[-1]}, not {release}")
    return release


def compilers() -> list[tuple[str, str]]:
    """The name and version of each compiler behind the tables."""
    return rows("SELECT name, version FROM compilers")
