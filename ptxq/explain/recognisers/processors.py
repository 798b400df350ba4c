"""A compiler that does not take the target that it was given."""

import re

from ptxq.errors import NotFoundError
from ptxq.explain.advice import llvm_with, retired
from ptxq.explain.cuda_age import after_this_cuda, before_this_cuda, is_cuda_older
from ptxq.explain.log import Invocation
from ptxq.explain.machine import build_for, gpu_of, plain_name
from ptxq.explain.recogniser import Diagnosis, Fields, Recogniser
from ptxq.lookup.targets.compatibility import cuda_range
from ptxq.lookup.targets.cuda_releases import cuda_releases
from ptxq.lookup.targets.facts import Target, targets
from ptxq.lookup.targets.processors import processor, processors, variants
from ptxq.model.causes import Cause
from ptxq.model.fixes import Action, Fixes, advise
from ptxq.model.vendors import VENDORS, Arch

_NAME = r"(?P<name>[\w:+.-]{1,40})"
_QUOTED = r"'(?P<name>[^']{1,40})'"
_LANGUAGES = {"CUDA": Arch.NVVM, "HIP": Arch.AMDGCN}


def _refused_by_cuda(fields: Fields, invocation: Invocation) -> Diagnosis:
    name = re.sub(r"^(compute|lto)_(?=\d)", "sm_", fields["name"])
    known, gpu = _look_up(name, Arch.NVVM), gpu_of(invocation, Arch.NVVM)
    if isinstance(known, Diagnosis):
        return known._replace(fixes=known.fixes or build_for(gpu, invocation))
    if not (releases := cuda_range(name)):
        reason = f"No CUDA release up to {cuda_releases()[-1].release} takes {name}."
        return _about(known, Cause.REMOVED, reason, advise(Action.DROP_TARGET))
    if plain_name(name) in invocation.evidence.gpus:
        gpu = name
    is_older = is_cuda_older(name, releases, invocation)
    diagnose = after_this_cuda if is_older else before_this_cuda
    return _about(known, *diagnose(name, releases, gpu, fields, invocation))


def _refused_by_llvm(fields: Fields, invocation: Invocation) -> Diagnosis:
    name, bare = fields["name"], fields["name"].partition(":")[0]
    if not name.startswith(("sm", "gfx")) and not fields.keys() & {"language", "id"}:
        return _no_gpu(name, invocation)
    arch = _LANGUAGES.get(fields.get("language", ""), Arch.AMDGCN if "id" in fields else None)
    if "old_clang" in fields and name.startswith("gfx"):
        arch = Arch.AMDGCN  # it said CUDA of HIP too
        if ":" in name:
            reason = f"This Clang is older than settings after a colon, or than {name} itself."
            fixes = advise(Action.NEWER_CLANG) + advise(Action.SPELL_TARGET, targets=[bare])
            return Diagnosis(Cause.TOOLCHAIN_TOO_OLD, reason, fixes, name, target=bare)
    if arch == Arch.NVVM and name.startswith("gfx"):
        reason = f"{name} is AMD's, and Clang reads this file as CUDA, as it does any .cu file."
        return Diagnosis(
            Cause.BUILD_SETTING, reason, advise(Action.COMPILE_AS_HIP), name, target=name
        )
    known = _look_up(name, arch)
    if isinstance(known, Diagnosis):
        own = build_for(gpu_of(invocation, arch), invocation, arch) if arch else ()
        return known._replace(fixes=known.fixes or own)
    if "llc" not in fields and known.clang_flags is None:
        return _about(
            known,
            Cause.OTHER_COMPILER,
            f"nvcc and llc take {known.name}, but Clang does not.",
            advise(Action.USE_TARGET_WITH_CLANG, targets=variants(known.name)),
        )
    if arch:
        return _about(
            known,
            Cause.TOOLCHAIN_TOO_OLD,
            f"This Clang is older than {name}.",
            llvm_with(known.name) + advise(Action.DROP_UNUSED),
        )
    reason = f"This LLVM is older than {name}, or the target triple is not that of its vendor."
    return _about(
        known,
        Cause.TOOLCHAIN_TOO_OLD,
        reason,
        llvm_with(known.name, known.llc_flags),
    )


def _no_gpu(name: str, invocation: Invocation) -> Diagnosis:
    arch = invocation.arch or invocation.evidence.arch
    if arch not in VENDORS:
        reason = (
            f"This LLVM has no {name} for the build's target. Either that is the host's CPU in a"
            " build for another architecture, or it is newer than this LLVM."
        )
        return Diagnosis(Cause.UNKNOWN, reason, advise(Action.NAME_OWN_CPU), name)
    reason = (
        f"A build for {VENDORS[arch].label}'s GPUs was given '{name}' as its processor. Either the"
        " host's setting, such as target-cpu=native, reached it, or the GPU's detection failed."
    )
    fixes = advise(Action.NAME_PROCESSOR) + build_for(gpu_of(invocation, arch), invocation, arch)
    return Diagnosis(Cause.BUILD_SETTING, reason, fixes, name)


def _look_up(name: str, arch: str | None) -> Target | Diagnosis:
    """The target, or else what is wrong with the name itself."""
    bare = name.partition(":")[0]
    if gone := retired(bare):
        return gone._replace(target=bare)
    try:
        found = targets(name)
    except NotFoundError as error:
        if _is_beyond_the_newest(bare):
            reason = f"{bare} is newer than this compiler, and than those behind these tables."
            fixes = advise(Action.CHECK_SPELLING)
            return Diagnosis(Cause.TOOLCHAIN_TOO_OLD, reason, fixes, name, target=bare)
        if not re.search(r"\d", name):
            reason = f"The build passed on the word '{name}' where a GPU's number belongs."
            return Diagnosis(Cause.BUILD_SETTING, reason, subject=name)
        if re.fullmatch(r"sm_\d{1,3}", name):
            reason = (
                f"No compiler in the tables has {name}. It may be misspelt, be CUDA's version in"
                " place of the GPU's number, or be newer than the tables."
            )
            return Diagnosis(Cause.UNKNOWN, reason, subject=name)
        return Diagnosis(Cause.UNKNOWN, f"{name}: {error.reason}", subject=name)
    known = found[0]
    if known.name != bare and bare not in known.aliases:
        fixes = advise(Action.SPELL_TARGET, targets=[each.name for each in found])
        return Diagnosis(Cause.UNKNOWN, f"Compilers do not call it {name}.", fixes, name)
    own = processor(known.name).arch
    if arch and arch != own:
        reason = f"{bare} is {VENDORS[own].label}'s, and this build is for {VENDORS[arch].label}."
        return _about(known, Cause.WRONG_VENDOR, reason, advise(Action.DROP_TARGET))
    return known


def _is_beyond_the_newest(name: str) -> bool:
    def number(name: str) -> int:
        return int(plain_name(name)[3:], 16)

    if not re.fullmatch(r"sm_\d{3}[af]?|gfx\d{4}", name):
        return False
    own = [each.name for each in processors() if each.is_hardware and each.name[:3] == name[:3]]
    return number(name) > max(map(number, own))


def _about(known: Target, cause: Cause, reason: str, fixes: Fixes) -> Diagnosis:
    products = f" ({', '.join(known.products[:3])})" if known.products else ""
    summary = f"{VENDORS[processor(known.name).arch].label} {known.generation}{products}"
    return Diagnosis(cause, reason, fixes, known.name, summary, known.name)


def _header_and_flag_differ(fields: Fields, invocation: Invocation) -> Diagnosis:
    written, asked = fields.get("written"), fields.get("asked") or invocation.target
    if written is None:
        reason = f"The PTX file's .target is a later GPU than {asked or 'the one asked of ptxas'}."
        is_loaded = invocation.evidence.is_in_driver and asked
        fixes = (
            advise(Action.GENERATE_FOR, targets=[asked])
            if is_loaded
            else advise(Action.ASSEMBLE_FOR)
        )
        return Diagnosis(Cause.WRONG_TARGET, reason, fixes, ".target", target=asked)
    if written in (each.name for each in processors()) and asked in variants(written):
        reason = f"The PTX is for {written}, and ptxas was asked for {asked}."
        fixes = advise(Action.ASSEMBLE_FOR, targets=[written])
        return Diagnosis(
            Cause.MISSING_SUFFIX, reason, fixes, f".target {written}", None, asked, (written,)
        )
    reach = "that GPU alone" if written.endswith("a") else "the later GPUs of its own family"
    return Diagnosis(
        Cause.WRONG_TARGET,
        f"PTX for {written} can be assembled for {reach}.",
        advise(Action.GENERATE_FOR, targets=[asked]),
        f".target {written}",
        target=asked,
    )


RECOGNISERS = (
    Recogniser(
        "gpu-name",
        re.compile(rf"Value {_QUOTED} is not defined for option '(?P<ptxas>gpu-name)'"),
        _refused_by_cuda,
    ),
    Recogniser(
        "for option 'gpu-",
        re.compile(rf"Value {_QUOTED} is not defined for option 'gpu-(?:architecture|code)'"),
        _refused_by_cuda,
    ),
    Recogniser(
        "nsupported ",
        re.compile(rf"[Uu]nsupported (?:(?:gpu|GPU) architecture|\.target) {_QUOTED}"),
        _refused_by_cuda,
    ),
    Recogniser("Unknown arch name", re.compile(rf"Unknown arch name '{_NAME}'"), _refused_by_cuda),
    Recogniser(
        "Unsupported CUDA architecture",
        re.compile(rf"Unsupported CUDA architecture:? '?{_NAME}"),
        _refused_by_cuda,
    ),
    Recogniser(
        "is supported by CUDA versions",
        re.compile(
            rf"(?P<clang>GPU arch) {_NAME} is supported by CUDA versions"
            r" between \S{1,8} and [\d.]{1,8}"
        ),
        _refused_by_cuda,
    ),
    Recogniser(
        "gpu architecture: ",
        re.compile(
            rf"(?:u|(?P<old_clang>U))nsupported (?P<language>CUDA|HIP) gpu architecture: {_NAME}"
        ),
        _refused_by_llvm,
    ),
    Recogniser(
        "invalid target ID", re.compile(rf"invalid target (?P<id>ID):? '{_NAME}'"), _refused_by_llvm
    ),
    Recogniser(
        "unknown target CPU", re.compile(rf"unknown target CPU '{_NAME}'"), _refused_by_llvm
    ),
    Recogniser(
        "is not a recognized processor",
        re.compile(rf"'{_NAME}' is not a recognized (?P<llc>processor)"),
        _refused_by_llvm,
    ),
    Recogniser(
        "cannot be compiled",
        re.compile(
            r"(?:Program|PTX) with \.target '(?P<written>sm_\w{2,5})' cannot be compiled "
            r"(?:for architecture '(?P<asked>\w{1,20})'|to [\w -]{1,30} architecture)"
        ),
        _header_and_flag_differ,
    ),
    Recogniser(
        "SM version specified",
        re.compile(r"SM version specified by \.target is higher than default SM version assumed"),
        _header_and_flag_differ,
    ),
)
