"""The public names, which `ptxq` offers as its own. Each works from any thread."""

import os
from collections import abc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ptxq.errors import NotFoundError, PtxqError
from ptxq.lookup.describe import mapping
from ptxq.lookup.describe.abi import abi_fields
from ptxq.lookup.describe.history import history
from ptxq.lookup.describe.instruction_record import Instruction
from ptxq.lookup.describe.instructions import instructions
from ptxq.lookup.describe.mapping_record import Mapping
from ptxq.lookup.describe.renaming import translate_text
from ptxq.lookup.describe.search import Hit, search, search_names
from ptxq.lookup.describe.sregs import special_registers
from ptxq.lookup.describe.target_differences import Difference, differences
from ptxq.lookup.hardware.abi import AbiField
from ptxq.lookup.hardware.registers import Register, registers
from ptxq.lookup.hardware.sregs import SpecialRegister
from ptxq.lookup.immediates.answers import Immediate, imm
from ptxq.lookup.matrix.focus import Focus, checked_matrix, narrowed_all
from ptxq.lookup.matrix.operands import Matrix
from ptxq.lookup.matrix.questions import choices_of, layouts_of
from ptxq.lookup.matrix.routes import comparisons
from ptxq.lookup.names.history import Definition, in_release
from ptxq.lookup.names.links import Link
from ptxq.lookup.port.counterparts import counterparts
from ptxq.lookup.port.record import Counterpart
from ptxq.lookup.support.answers import answers
from ptxq.lookup.support.repro import Repro, repro_of
from ptxq.lookup.targets.facts import Target, targets
from ptxq.lookup.targets.llvm_releases import checked_release
from ptxq.lookup.targets.resolver import chosen_targets
from ptxq.output.exported import exported
from ptxq.output.records.explain import Explanation, explanation_record
from ptxq.output.records.history import Availability, availability_record
from ptxq.output.records.matrices import LayoutCell, LayoutMove, layout_cells, layout_moves
from ptxq.output.records.port import counterpart_record
from ptxq.output.records.port_header import PortHeader
from ptxq.output.records.rewrite import Rewrite, RewrittenStatement
from ptxq.output.records.scan import Finding, findings
from ptxq.output.records.scan_report import Usage, usage_records
from ptxq.output.records.support import Support, support_record
from ptxq.output.wording.fixes import with_fixes_worded
from ptxq.scan.build_options import BuildOptions
from ptxq.scan.diagnostics import Checker, checked_uses
from ptxq.scan.report import report

__all__ = [
    "AbiField",
    "Availability",
    "Counterpart",
    "Definition",
    "Difference",
    "Explanation",
    "Finding",
    "Hit",
    "Immediate",
    "Instruction",
    "LayoutCell",
    "LayoutMove",
    "Link",
    "Mapping",
    "NotFoundError",
    "PortHeader",
    "PtxqError",
    "Register",
    "Repro",
    "Rewrite",
    "RewrittenStatement",
    "SpecialRegister",
    "Support",
    "Target",
    "Usage",
    "abi_fields",
    "annotate_text",
    "availability",
    "compare_layouts",
    "compare_targets",
    "explain_log",
    "export_mapping",
    "history",
    "imm",
    "instructions",
    "layout",
    "map_name",
    "port",
    "port_header",
    "registers",
    "rewrite_paths",
    "scan_paths",
    "scan_summary",
    "search",
    "search_names",
    "special_registers",
    "support",
    "support_repros",
    "targets",
    "translate_name",
    "translate_text",
]

_Path = str | os.PathLike[str]


def map_name(
    name: str, *, arch: str | None = None, llvm: int | None = None, target: str | None = None
) -> list[Mapping]:
    """Everything that a name means. `llvm` answers for that major release, `target` for one GPU.

    Raises NotFoundError where it means nothing.
    """
    with _fixes_in_reason():
        return mapping.map_name(name, arch=arch, llvm=llvm, target=target)


def translate_name(
    name: str,
    to: str,
    *,
    arch: str | None = None,
    llvm: int | None = None,
    overloaded: bool = False,
    target: str | None = None,
) -> list[str]:
    """A name's translations into one kind, which may be none.

    `overloaded` gives an intrinsic the suffix of types that the name stands for.
    Raises NotFoundError where the name itself is unknown.
    """
    with _fixes_in_reason():
        return mapping.translate_name(
            name, to, arch=arch, llvm=llvm, overloaded=overloaded, target=target
        )


def availability(name: str, llvm: int | None = None) -> Availability:
    """Whether a release (the newest by default) has a function name of IR, such as
    `llvm.memcpy.p0i8.p0i8.i64`. Raises NotFoundError where no release, nor libNVVM, has it.
    """
    return availability_record(name, in_release(name, llvm))


def support(
    name: str, targets: Iterable[str] | str = (), *, wave: int | None = None, ptx: str | None = None
) -> list[Support]:
    """A record for each target, or else for each processor of the vendors that have the name.

    The name may be a glob, and a target anything that people call their GPU. Raises NotFoundError
    where the name means nothing, and PtxqError for a bad target, wave size or version.
    """
    return [support_record(name, each) for each in answers(name, targets, wave=wave, ptx=ptx)]


def support_repros(
    name: str, targets: Iterable[str] | str, *, wave: int | None = None, ptx: str | None = None
) -> list[Repro]:
    """The probe and the commands behind each answer of `support` for which a compiler was asked."""
    if not (chosen := [each.name for each in chosen_targets(targets)]):
        raise PtxqError("a probe needs a target")
    found = (repro_of(name, each) for each in answers(name, chosen, wave=wave, ptx=ptx))
    return [each for each in found if each]


def compare_targets(old: str, new: str) -> list[Difference]:
    """What changes for code that moves from one GPU to another of the same vendor."""
    return differences(old, new)


def export_mapping(
    lang: str,
    *,
    source: str = "llvm",
    to: str = "builtin",
    arch: str | None = None,
    overloaded: bool = False,
    llvm: int | None = None,
) -> str:
    """The source code of a function from one kind of name to another; empty where no name maps."""
    return exported(lang, source, to, arch, overloaded, llvm)[0]


def port_header(paths: Iterable[_Path] | _Path, targets: Iterable[str] | str = ()) -> PortHeader:
    """A header with the device functions that these CUDA sources use and HIP lacks.

    Raises PtxqError for a target that is not AMD's, or a file that cannot be read.
    """
    from ptxq.output.wording.leftovers import listing_lines
    from ptxq.scan.header_listing import Need, header_and_listing, header_checker
    from ptxq.scan.tree import Tree

    chosen = chosen_targets(targets)
    checker = header_checker(chosen)
    uses = checked_uses(Tree(_path_list(paths)), checker)
    header, listing = header_and_listing(uses, checker, chosen)
    is_complete = all(entry.need == Need.CHECK for entry in listing)
    return PortHeader(header.text, header.supplied, tuple(listing_lines(listing)), is_complete)


def port(name: str, target: str | None = None) -> list[Counterpart]:
    """The counterparts of a name, closest first, for each processor that the target means.

    With no target, a name that both vendors have goes from NVIDIA to AMD. Raises NotFoundError
    where the name means nothing or nothing is known of its counterpart, and PtxqError for a bad
    target.
    """
    return list(map(counterpart_record, counterparts(name, target)))


def layout(
    name: str,
    targets: Iterable[str] | str = (),
    *,
    wave: int | None = None,
    matrix: str | None = None,
    element: tuple[int, int] | None = None,
    lane: int | None = None,
    register: int | None = None,
    block: int | None = None,
    selector: int | None = None,
    formats: abc.Sequence[str] = (),
) -> list[LayoutCell]:
    """A record for each place of each element of a matrix instruction, within the given limits.

    `element` is a row and a column. Raises NotFoundError where the name has no layout, and
    PtxqError for a bad target or a number out of range.
    """
    focus = Focus(
        checked_matrix(matrix), block, element and (element[0], element[1]), lane, register
    )
    layouts = layouts_of(name, choices_of(targets, wave, formats, selector))
    return [cell for each in narrowed_all(layouts, focus) for cell in layout_cells(each, focus)]


def compare_layouts(
    first: str,
    second: str,
    targets: Iterable[str] | str = (),
    *,
    wave: int | None = None,
    source: str = "D",
    matrix: str | None = None,
    selector: int | None = None,
    formats: abc.Sequence[str] = (),
) -> list[LayoutMove]:
    """How each element gets from `source` of the first instruction to `matrix` of the second.

    With no matrix, that is A and B. Each is given for the source as it is, and transposed.
    """
    choices = choices_of(targets, wave, formats, selector)
    focus = Focus(checked_matrix(matrix))
    found = comparisons(first, second, choices, checked_matrix(source) or Matrix.D, focus)
    return [move for each in found for move in layout_moves(each, focus)]


def scan_paths(
    paths: Iterable[_Path] | _Path,
    targets: Iterable[str] | str = (),
    *,
    llvm: int | None = None,
    strict: bool = False,
    lang: str | None = None,
    macros: abc.Mapping[str, str | None] | None = None,
    include_directories: Iterable[_Path] | _Path = (),
    includes: Iterable[_Path] | _Path = (),
) -> Iterator[Finding]:
    """A record for each use in files and directories, in the order of the files and their lines.

    `macros` gives what the build defines, with None for a macro that it leaves undefined, and
    `includes` the headers that it includes first. A bad argument raises PtxqError at once; files
    that cannot be read do so after the last record.
    """
    # The readers and the recognisers compile many patterns, which a look-up should not wait for.
    from ptxq.scan.counting_hints import counting_hints
    from ptxq.scan.tree import Tree

    checker = Checker(chosen_targets(targets), checked_release(llvm), strict)
    build = _build_options(macros, include_directories, includes)
    tree = Tree(_path_list(paths), lang, build, hints=counting_hints(checker))
    return findings(checked_uses(tree, checker), checker)


def scan_summary(
    paths: Iterable[_Path] | _Path,
    targets: Iterable[str] | str = (),
    *,
    llvm: int | None = None,
    strict: bool = False,
    lang: str | None = None,
    macros: abc.Mapping[str, str | None] | None = None,
    include_directories: Iterable[_Path] | _Path = (),
    includes: Iterable[_Path] | _Path = (),
) -> list[Usage]:
    """A record for each name that is used, and a last one, of kind `verdict`, for all of them.

    The arguments are those of `scan_paths`. Raises PtxqError for a file that cannot be read.
    """
    from ptxq.scan.counting_hints import counting_hints
    from ptxq.scan.tree import Tree

    checker = Checker(chosen_targets(targets), checked_release(llvm), strict)
    build = _build_options(macros, include_directories, includes)
    with Tree(_path_list(paths), lang, build, hints=counting_hints(checker)) as tree:
        tree.follow_callers(checker.is_failure)
        if faults := [str(each) for each in tree.problems if each.is_fault]:
            raise PtxqError("; ".join(faults))
        return usage_records(report(tree.counts, checker))


def rewrite_paths(
    paths: Iterable[_Path] | _Path,
    targets: Iterable[str] | str = (),
    *,
    write: bool = False,
    include_directories: Iterable[_Path] | _Path = (),
    header_directory: _Path | None = None,
) -> Rewrite:
    """Gives the inline PTX in files and directories a path for AMD. Only `write` changes them.

    Raises PtxqError, before any change, for a bad argument or a file that cannot be read.
    """
    from ptxq.output.records.rewrite_plans import rewrite_record
    from ptxq.rewrite.plan import Plan
    from ptxq.rewrite.writing import write_changes

    folder = None if header_directory is None else os.fsdecode(header_directory)
    plan = Plan(_path_list(paths), chosen_targets(targets), _path_list(include_directories), folder)
    if write:
        write_changes(plan.changes)
    return rewrite_record(plan)


def _build_options(
    macros: abc.Mapping[str, str | None] | None,
    directories: Iterable[_Path] | _Path,
    includes: Iterable[_Path] | _Path,
) -> BuildOptions:
    return BuildOptions(list((macros or {}).items()), _path_list(directories), _path_list(includes))


def _path_list(paths: Iterable[_Path] | _Path) -> list[str]:
    return list(map(os.fsdecode, [paths] if isinstance(paths, str | os.PathLike) else paths))


def explain_log(log: str | Iterable[str], targets: str | Iterable[str] = ()) -> list[Explanation]:
    """Explains each message that it knows in a log, given as one string or as lines.

    `targets` are what the build was for; without them, they are read from the log.
    """
    from ptxq.explain.diagnose import diagnose_log

    lines = log.split("\n" if "\n" in log else "\r") if isinstance(log, str) else log
    found = diagnose_log(lines, chosen_targets(targets, loosely=True))
    return list(map(explanation_record, found))


def annotate_text(text: str, target: str | None = None, *, lang: str | None = None) -> str:
    """A listing of PTX, AMD assembly or LLVM IR, with a comment on each instruction that needs one.

    Raises PtxqError where the text is no such listing, or the target is of the other vendor.
    """
    from ptxq.annotate.listing import Listing, text_of

    return "".join(map(text_of, Listing("", target, lang).annotated([text])))


@contextmanager
def _fixes_in_reason() -> Iterator[None]:
    try:
        yield
    except NotFoundError as error:
        raise with_fixes_worded(error) from None
