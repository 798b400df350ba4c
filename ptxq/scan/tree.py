"""All the files of one scan: counted first, on every core, and located only on request."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from typing import TYPE_CHECKING

from ptxq.errors import PtxqError
from ptxq.scan.build_options import NO_OPTIONS, BuildOptions
from ptxq.scan.file_reader import FileReader, FileSummary
from ptxq.scan.files import (
    Input,
    Problem,
    SourceFile,
    as_faults,
    included_files,
    reason_of,
    source_files,
)
from ptxq.scan.inclusion import guarded_files
from ptxq.scan.languages import Language, checked_language
from ptxq.scan.liveness import ALWAYS, Liveness
from ptxq.scan.packed_uses import PackedUses
from ptxq.scan.readers.ir.hints import NO_HINTS, CountingHints
from ptxq.scan.sites import Owner, Site, Use
from ptxq.scan.workers import shared_out, usable_cores

if TYPE_CHECKING:
    from ptxq.scan.readers.c.project import Project

# Starting workers costs more than reading less than this.
_LEAST_BYTES_TO_SHARE = 1 << 20

Progress = Callable[[int, int], None]  # files done, and in all


class Tree(ExitStack):
    """A context manager, since it keeps copies of what came through pipes."""

    def __init__(
        self,
        sources: Iterable[Input],
        language: str | None = None,
        build: BuildOptions = NO_OPTIONS,
        progress: Progress | None = None,
        hints: CountingHints = NO_HINTS,
    ) -> None:
        super().__init__()
        chosen_language = checked_language(language)
        build.check()
        self.problems: list[Problem] = []
        self.counts: Counter[Site] = Counter()
        self._calls: dict[Owner, Liveness] = {}
        self.scanned = 0
        self._files: list[tuple[SourceFile, tuple[Site, ...], PackedUses | None]] = []
        try:
            files = source_files(sources, chosen_language, self, self.problems.append)
            project = partial(_project, tuple(files), chosen_language, build)
            self._reader = FileReader(chosen_language, project, hints)
            files += included_files(self._reader.link(files), files)
            self._read_files(files, progress)
        except BaseException:
            self.close()
            raise
        if not self.scanned:
            self.problems = as_faults(self.problems)

    def follow_callers(self, is_failure: Callable[[Site], bool]) -> None:
        """A header's inline function that would fail does so only where other files call it."""
        for site in self._own_counts:
            if site.owner and site.owner not in self._calls and is_failure(site.called(ALWAYS)):
                self._calls[site.owner] = self._reader.where_called(site.owner)
        if self._calls:
            self._count()

    def uses(self, is_wanted: Callable[[Site], bool]) -> Iterator[tuple[str, Use]]:
        @cache
        def kept(site: Site) -> Site | None:
            seen = self._in_context(site)
            return seen if seen and is_wanted(seen) else None

        for file, sites, uses in self._files:
            if not (wanted := list(filter(kept, sites))):
                continue
            try:
                for use in uses or self._reader.uses(file, wanted):
                    if seen := kept(use.site):
                        yield file.path, use if seen == use.site else use._replace(site=seen)
            except (OSError, PtxqError) as error:
                self.problems.append(Problem(file.path, reason_of(error)))

    def _read_files(self, files: Sequence[SourceFile], progress: Progress | None) -> None:
        self._own_counts: Counter[Site] = Counter()
        shared: dict[Site, Site] = {}
        inclusions = {}
        for done, summary in enumerate(_summaries(self._reader, files), 1):
            self._own_counts.update(summary.counts)
            sites = tuple(shared.setdefault(site, site) for site in summary.counts)
            self._files.append((files[done - 1], sites, summary.uses))
            path = os.path.abspath(files[done - 1].path)
            inclusions[path] = summary.inclusions or {}
            self.problems += filter(None, [summary.problem])
            self.scanned += not summary.problem
            if progress:
                progress(done, len(files))
        self._narrow(guarded_files(inclusions))
        self._count()

    def _narrow(self, guarded: Mapping[str, Liveness]) -> None:
        """Puts the uses of each of these files under the guards of its inclusion."""
        for place, (file, _, uses) in enumerate(self._files):
            if uses and (where := guarded.get(os.path.abspath(file.path))):
                self._own_counts.subtract(use.site for use in uses)
                kept = PackedUses(
                    use._replace(site=use.site._replace(live=live))
                    for use in uses
                    if not (live := where.both(use.site.live)).is_dead
                )
                self._own_counts.update(use.site for use in kept)
                self._files[place] = file, tuple({use.site: None for use in kept}), kept
        self._own_counts = +self._own_counts

    def _count(self) -> None:
        self.counts.clear()
        for site, times in self._own_counts.items():
            if seen := self._in_context(site):
                self.counts[seen] += times

    def _in_context(self, site: Site) -> Site | None:
        """With what the other files say."""
        if not site.owner:
            return site
        site = site.called(self._calls.get(site.owner, site.owner.estimate))
        return None if site.live.is_dead else site


def _project(
    files: Sequence[SourceFile], language: Language | None, build: BuildOptions
) -> "Project":
    # A scan that meets no C need not wait for these.
    from ptxq.scan.name_hints import NAME_HINTS
    from ptxq.scan.readers.c.project import Project

    return Project(files, language, build, NAME_HINTS)


def _summaries(reader: FileReader, files: Sequence[SourceFile]) -> Iterator[FileSummary]:
    cores = usable_cores()
    if len(files) == 1:
        return iter([reader.summary(files[0], cores)])
    is_worth_sharing = sum(map(_size_of, files)) >= _LEAST_BYTES_TO_SHARE
    return shared_out(reader.summary, files, cores if is_worth_sharing else 1)


def _size_of(file: SourceFile) -> int:
    try:
        return len(file.stored) if isinstance(file.stored, bytes) else os.path.getsize(file.stored)
    except OSError:
        return 0
