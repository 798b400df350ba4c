"""The C-like files of a scan, the files that they include, and the translation units of these."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from ptxq.errors import PtxqError
from ptxq.scan.build_options import BuildOptions
from ptxq.scan.documents import Document, document_of
from ptxq.scan.files import SourceFile
from ptxq.scan.languages import C_LIKE, Language, by_ending
from ptxq.scan.masks import vendor_mask
from ptxq.scan.readers.c.assertions import may_fail_in
from ptxq.scan.readers.c.contexts import Context
from ptxq.scan.readers.c.macro_graph import MacroGraph
from ptxq.scan.readers.c.names import GPU_BUILTIN_PREFIXES, NameHints, all_names
from ptxq.scan.readers.c.outline import Outline
from ptxq.scan.readers.c.predefined import option_macros, option_states
from ptxq.scan.readers.c.preprocessor import Preprocessor
from ptxq.scan.readers.c.program import Program
from ptxq.scan.readers.c.units import Unit
from ptxq.syntax.c.directives import Include
from ptxq.syntax.c.shared_memory import LAUNCH, SHARED_MEMORY_WORDS
from ptxq.syntax.inline.c import KEYWORDS

_GPU_LANGUAGES = (Language.CUDA, Language.HIP, Language.OPENCL)


class Project:
    """It is made before any worker starts, so that all of them share it."""

    def __init__(
        self,
        files: Iterable[SourceFile],
        language: Language | None,
        options: BuildOptions,
        hints: NameHints,
    ) -> None:
        self._scanned = {os.path.abspath(file.path): file for file in files}
        self._by_name = defaultdict(list)
        for path in self._scanned:
            self._by_name[os.path.basename(path)].append(path)
        self._language, self._options, self.hints = language, options, hints
        self._directories = options.searched()
        self._outlines: dict[str, Outline | None] = {}
        self._documents: dict[str, Document | None] = {}
        self._unlinked: list[Outline] = []
        self._find = cache(self._find_in)
        self.kept_programs = cache(self._programs)  # of the files that others ask about
        self._units: dict[Outline, list[Unit]] = defaultdict(list)
        for path in self._scanned:
            if (language or by_ending(path)) in C_LIKE:
                self._outline(path)
        self._preprocess()

    def is_scanned(self, file: Outline) -> bool:
        """As against one that is only included."""
        return file.path in self._scanned

    def outline_at(self, path: str) -> Outline | None:
        return self._outlines.get(os.path.abspath(path))

    def document_at(self, path: str) -> Document | None:
        return self._documents.get(os.path.abspath(path))

    def alone(self, path: str, text: str, language: Language) -> "Project":
        """One for a file whose language only its contents told, and which nothing includes."""
        project = Project((), self._language, self._options, self.hints)
        project._scanned, project._by_name = self._scanned, self._by_name
        path = os.path.abspath(path)
        outline = project._outlines[path] = Outline(path, text, language)
        project._unlinked.append(outline)
        project._preprocess()
        return project

    def contexts(self, file: Outline) -> Sequence[Context]:
        return list(self._preprocessor.contexts[file].values())

    def _programs(self, file: Outline) -> list[Program]:
        return [Program(context, self.graph) for context in self.contexts(file)]

    def may_hold_uses(self, context: Context) -> bool:
        """Where it is false, the file's macros need no expanding."""
        file, graph = context.file, self.graph
        if not file.words.isdisjoint(all_names()) or not file.words.isdisjoint(KEYWORDS):
            return True
        if not file.words.isdisjoint(SHARED_MEMORY_WORDS) or LAUNCH.search(file.lexed.code):
            return True
        if may_fail_in(file):
            return True
        # A guard that tells processors apart may itself be worth a warning.
        if len({each.possible & vendor_mask(None) for each in context.guards} - {0}) > 1:
            return True
        ends = 0, len(file.lexed.code)
        return any(prefix in file.lexed.code for prefix in GPU_BUILTIN_PREFIXES) or any(
            name in graph.hiding_uses
            or (
                graph.may_paste([name])
                and not all(context.states(name, at).is_optional for at in ends)
            )
            for name in filter(context.is_ever_defined, file.words & graph.names)
        )

    def only_included(self) -> list[str]:
        """Those that may hold uses."""
        return [
            file.path
            for file in self._files
            if not self.is_scanned(file) and any(map(self.may_hold_uses, self.contexts(file)))
        ]

    def units_with(self, file: Outline) -> Sequence[Unit]:
        return self._units[file]

    def is_shared(self, file: Outline) -> bool:
        """Whether code of other files may call its inline functions."""
        return file.is_header or any(unit.root is not file for unit in self._units[file])

    def files_with(self, word: str) -> list[Outline]:
        """Those whose code has a word, or a macro that may expand to it."""
        words = self.graph.users_of([word])
        return [each for each in self._files if not each.words.isdisjoint(words)]

    @cached_property
    def mentioned_macros(self) -> set[str]:
        """Those that the code of some file may expand."""
        met = (self._preprocessor.macros_met_by(each) for each in self._files)
        return set().union(*met)

    @cached_property
    def _files(self) -> list[Outline]:
        return list(filter(None, self._outlines.values()))

    def _preprocess(self) -> None:
        forced = [self._forced(name) for name in self._options.includes if self._unlinked]
        while self._unlinked:
            file = self._unlinked.pop()
            file.link(partial(self._find, os.path.dirname(file.path)))
        if not (files := list(filter(None, self._outlines.values()))):
            return
        given = (macro.definition for _, macro in option_macros(self._options.macros))
        own = (definition for file in files for _, definition in file.definitions)
        self.graph = MacroGraph([*filter(None, given), *own], all_names())
        self._preprocessor = Preprocessor(
            self.graph, option_states(self._options.macros), self.hints
        )
        included = {each for file in files for each in file.includes}.union(forced)
        # Any file but a header may be compiled by itself, even if another includes it.
        for file in sorted(files, key=lambda each: (each.is_header, each in included)):
            is_own = file.path in self._scanned or file not in included
            if is_own and not (file.is_header and self._units[file]):
                unit = Unit(file, _language_of_unit(file), self._preprocessor, forced)
                for each in unit.files:
                    self._units[each].append(unit)

    def _outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            file = self._scanned.get(path) or SourceFile(path, path, False)
            is_own = path in self._scanned and (self._language or by_ending(path)) in C_LIKE
            self._outlines[path] = None
            try:
                with document_of(file, self._language if is_own else Language.CPP) as document:
                    if document.language in C_LIKE:
                        outline = Outline(path, document.text, document.language)
                        self._outlines[path] = outline
                        self._unlinked.append(outline)
                        is_kept = is_own or path not in self._scanned
                        self._documents[path] = document if is_kept else None
            except (PtxqError, OSError):
                pass  # its macros stay unknown, and its own reading reports it
        return self._outlines[path]

    def _forced(self, name: str) -> Outline:
        if not (file := self._find(os.getcwd(), Include(name, True))):
            raise PtxqError(f"cannot include {name}: there is no such file of C or C++ to read")
        return file

    def _find_in(self, folder: str, include: Include) -> Outline | None:
        """As a compiler does, or else the nearest scanned file whose path ends so."""
        for each in [folder] * include.is_quoted + self._directories:
            path = os.path.abspath(os.path.join(each, include.name))
            if path in self._scanned or os.path.isfile(path):
                return self._outline(path)
        ending = os.sep + os.path.normpath(include.name).replace(f"..{os.sep}", "")
        named = self._by_name.get(os.path.basename(include.name), ())
        nearness = {
            path: len(os.path.commonpath([folder, path])) for path in named if path.endswith(ending)
        }
        nearest = [path for path, near in nearness.items() if near == max(nearness.values())]
        return self._outline(nearest[0]) if len(nearest) == 1 else None


def _language_of_unit(root: Outline) -> Language:
    """C++ that includes device code is compiled as device code."""
    seen, pending = {root}, [root]
    while pending:
        if (file := pending.pop()).dialect in _GPU_LANGUAGES:
            return file.dialect
        if root.dialect == Language.C and not root.is_header:
            break
        new = [each for each in file.includes if each not in seen]
        seen.update(new)
        pending += new
    return root.dialect
