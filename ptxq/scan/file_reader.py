"""Reads one file with the reader of its language.

The readers of source code are imported when first needed, which a scan of IR need not wait for.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ptxq.errors import PtxqError
from ptxq.scan.contents import NoCodeError
from ptxq.scan.documents import Document, document_of
from ptxq.scan.files import Problem, SourceFile, reason_of
from ptxq.scan.inclusion import Inclusions
from ptxq.scan.languages import C_LIKE, Language, by_ending
from ptxq.scan.liveness import Liveness
from ptxq.scan.packed_uses import PackedUses
from ptxq.scan.readers import gcn, mlir, ptx
from ptxq.scan.readers.ir.counting import count_sites
from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.readers.ir.reader import read_uses
from ptxq.scan.sites import Owner, Site, Use, located

if TYPE_CHECKING:
    from ptxq.scan.readers.c.project import Project
    from ptxq.scan.readers.c.reader import CReader

# Compilers write these, so they may be large, and one file means nothing to another.
_LISTING_READERS = {Language.PTX: ptx.read, Language.GCN: gcn.read, Language.MLIR: mlir.read}


class FileSummary(NamedTuple):
    counts: Counter[Site]
    uses: PackedUses | None  # kept for source code, which is slow to read
    problem: Problem | None = None
    inclusions: Inclusions | None = None


class FileReader:
    def __init__(
        self, language: Language | None, project: Callable[[], "Project"], hints: CountingHints
    ) -> None:
        self._language, self._new_project, self._hints = language, project, hints
        self._project: Project | None = None

    def link(self, files: Sequence[SourceFile]) -> list[str]:
        """Follows the includes, before any worker starts. Gives the further files to read."""
        if any((self._language or by_ending(each.path)) in C_LIKE for each in files):
            self._project = self._c_reader.project
        return self._project.only_included() if self._project else []

    def summary(self, file: SourceFile, workers: int = 1) -> FileSummary:
        try:
            known = self._project.document_at(file.path) if self._project else None
            with nullcontext(known) if known else document_of(file, self._language) as document:
                summary = self._summary(document, file.path, workers)
            if file.is_named and not summary.counts:
                document.check_holds_code()
            return summary
        except (OSError, PtxqError) as error:
            is_fault = file.is_named or not isinstance(error, NoCodeError)
            return FileSummary(
                Counter(), PackedUses(), Problem(file.path, reason_of(error), is_fault)
            )

    def uses(self, file: SourceFile, wanted: Collection[Site]) -> Iterator[Use]:
        """Reads a file again whose summary has only the counts. It may give more than wanted."""
        with document_of(file, self._language) as document:
            language, text = document.language, document.text
            if language == Language.LLVM:
                yield from document.placed(read_uses(document.stream, wanted))
            else:
                yield from document.placed(located(text, _LISTING_READERS[language](text)))

    def where_called(self, owner: Owner) -> Liveness:
        return self._c_reader.where_called(owner)

    @cached_property
    def _c_reader(self) -> "CReader":
        from ptxq.scan.readers.c.reader import CReader

        return CReader(self._new_project())

    def _summary(self, document: Document, path: str, workers: int) -> FileSummary:
        language, text = document.language, document.text
        if language == Language.LLVM:
            return FileSummary(count_sites(document.stream, self._hints, workers), None)
        if read := _LISTING_READERS.get(language):
            return FileSummary(Counter(site for _, site in read(text)), None)
        if language == Language.RUST:
            from ptxq.scan.readers.rust import RustReader

            rust = RustReader(text, path)
            uses = PackedUses(document.placed(located(text, rust.read())))
            return FileSummary(uses.counts(), uses, None, rust.inclusions)
        reader = self._c_reader
        if not reader.project.document_at(path):
            reader = type(reader)(reader.project.alone(path, text, language))
        uses = PackedUses(document.placed(located(text, reader.read(path))))
        return FileSummary(uses.counts(), uses)
