"""Which of the configured targets a look-up is for."""

from collections.abc import Sequence
from functools import lru_cache

from ptxq.annotate.listing import annotator_of
from ptxq.lookup.operands.call_binding import bound_for
from ptxq.lookup.targets.processors import Processor, processor
from ptxq.lsp.documents import Document
from ptxq.model.vendors import Arch, Vendor
from ptxq.scan.languages import Language
from ptxq.syntax.call_nodes import Call
from ptxq.syntax.ptx import nodes as ptx
from ptxq.syntax.statements import Instruction

Targets = Sequence[Processor]

_TARGET_DIRECTIVES = {Language.PTX: ".target", Language.GCN: ".amdgcn_target"}
_LISTING_ARCHS: dict[Language | None, Arch] = {Language.PTX: Arch.NVVM, Language.GCN: Arch.AMDGCN}
_HEAD_LINES, _LONGEST_DIRECTIVE = 100, 200


def with_own_first(document: Document, targets: Targets) -> Targets:
    """A listing is read for the processor that it names."""
    if document.language is None or document.language not in _TARGET_DIRECTIVES:
        return targets
    directive = _TARGET_DIRECTIVES[document.language]
    for line in document.lines[:_HEAD_LINES]:
        if (code := line[:_LONGEST_DIRECTIVE].strip()).startswith(directive):
            return (*_named_by(code, document.language), *targets)
    return targets


@lru_cache(maxsize=64)
def _named_by(directive: str, language: Language) -> Targets:
    annotator = annotator_of(language, None)
    annotator.comment_on(directive)
    return [processor(annotator.target)] if annotator.target else []


def for_checking(document: Document, targets: Targets) -> Targets:
    """In a project for both vendors, every line of a listing would fail on the other one."""
    arch = _LISTING_ARCHS.get(document.language)
    return [each for each in targets if each.arch == arch] or targets


def first_of(targets: Targets, arch: str) -> Processor | None:
    return next((each for each in targets if arch in (each.arch, Arch.GENERIC)), None)


def for_instruction(targets: Targets, instruction: Instruction) -> Processor | None:
    return first_of(targets, Arch.NVVM if isinstance(instruction, ptx.Instruction) else Arch.AMDGCN)


def for_call(targets: Targets, call: Call, language: Language | None) -> Processor | None:
    """Of a function that both vendors have, the language tells whose is meant."""
    vendor = next((each for each in Vendor if each.language.value == language), None)
    own = bound_for(call, vendor.arch if vendor else "")
    return first_of(targets, own.callee.arch) if own else None
