"""Counting skips the branches of most functions. The tally and the exit status must not show it."""

import subprocess
from collections import Counter
from unittest.mock import Mock

import pytest

from ptxq.lookup.targets.resolver import chosen_targets
from ptxq.model.kinds import Kind
from ptxq.model.statuses import Severity
from ptxq.model.versions import Version
from ptxq.regen.tools.toolchains import prefix, tool
from ptxq.scan.counting_hints import counting_hints
from ptxq.scan.diagnostics import Checker
from ptxq.scan.readers.ir import reflection, site_counter
from ptxq.scan.readers.ir.hints import NO_HINTS
from ptxq.scan.report import report, totals
from ptxq.scan.sites import Site
from ptxq.scan.tree import Tree
from ptxq.syntax.ir import functions

ON_ALL_AMD = "  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %x)\n"
FROM_GFX10 = "  %p = call i32 @llvm.amdgcn.s.get.waveid.in.workgroup()\n"
SELECT = "  %s = select i1 %c, i32 %p, i32 0\n"
LATER_BLOCK = f"entry:\n  br label %ask\nlate:\n{FROM_GFX10}  ret void\nask:\n"


def branching(first="", entry="", guarded=""):
    return (
        'target triple = "amdgcn-amd-amdhsa"\n'
        f"define void @f(i1 %x) {{\n{first}"
        "  %w = load i8, ptr addrspace(4) @__oclc_wavefrontsize64\n"
        f"  %c = trunc i8 %w to i1\n{entry}"
        "  br i1 %c, label %wide, label %end\n"
        f"wide:\n{guarded}  br label %end\n"
        "end:\n  ret void\n}\n"
    )


ELSEWHERE = branching(guarded=ON_ALL_AMD).replace("%x) {", '%x) "target-cpu"="sm_80" {')


def problems(path, target, llvm=None):
    """The failures and the warnings, once the tally has been held against the uses."""
    checker = Checker(chosen_targets([target]), llvm, strict=False)
    with Tree([str(path)], hints=counting_hints(checker)) as tree:
        tally = totals(tree.counts, checker)
        uses = tree.uses(checker.is_problem)
        listed = Counter(checker.diagnostic(use.site).status for _, use in uses)
    found = listed[Severity.FAILURE], listed[Severity.WARNING]
    assert (tally[Severity.FAILURE], tally[Severity.WARNING]) == found
    return found


@pytest.mark.parametrize(
    ("text", "target", "llvm", "expected"),
    [
        (branching(guarded=ON_ALL_AMD), "gfx900", None, (0, 0)),
        (branching(guarded=ON_ALL_AMD), "sm_80", None, (0, 1)),
        (branching(guarded=ON_ALL_AMD), "gfx900", 10, (0, 1)),
        (branching(FROM_GFX10), "gfx900", None, (1, 0)),
        (branching(FROM_GFX10, SELECT), "gfx900", None, (0, 1)),
        (branching(FROM_GFX10, guarded=FROM_GFX10), "gfx900", None, (1, 1)),
        (branching(LATER_BLOCK).replace("%end\nend", "%late\nend"), "gfx900", None, (0, 1)),
        (ELSEWHERE, "gfx900", None, (0, 0)),
    ],
    ids=["home", "other vendor", "old LLVM", "entry", "select", "both", "earlier", "own target"],
)
def test_the_tally_is_that_of_the_lines(tmp_path, text, target, llvm, expected):
    (path := tmp_path / "m.ll").write_text(text)
    assert problems(path, target, llvm) == expected


@pytest.mark.parametrize(
    ("guards", "targets", "followed"),
    [
        ("-+++++", [], 1),
        ("+-++++", [], 1),
        ("---+++", ["gfx1010"], 1),
        ("++++++", [], 6),
        ("-+++++", ["gfx900"], 5),
    ],
    ids=["bare first", "guarded first", "works", "never bare", "fails"],
)
def test_branches_are_followed_while_they_can_change_the_report(
    tmp_path, monkeypatch, guards, targets, followed
):
    bare, guarded = branching(FROM_GFX10), branching(guarded=FROM_GFX10)
    triple = bare.partition("define")[0]
    parts = ((guarded if each == "+" else bare).removeprefix(triple) for each in guards)
    (path := tmp_path / "m.ll").write_text(triple + "".join(parts))
    checker = Checker(chosen_targets(targets), None, strict=False)
    with Tree([str(path)], hints=NO_HINTS) as tree:
        expected = report(tree.counts, checker), totals(tree.counts, checker)
    monkeypatch.setattr(functions, "USUAL_PIECE", len(bare) + 20)
    monkeypatch.setattr(site_counter, "_MOST_UNJUDGED", 0)
    monkeypatch.setattr(reflection, "block_liveness", spy := Mock(wraps=reflection.block_liveness))
    with Tree([str(path)], hints=counting_hints(checker)) as tree:
        assert (report(tree.counts, checker), totals(tree.counts, checker)) == expected
    assert spy.call_count == followed


@pytest.mark.parametrize(
    ("test", "callee"),
    [
        ("sge i32 %a, 800", "llvm.nvvm.read.ptx.sreg.dynamic_smem_size"),
        ("eq i32 %a, 0", "llvm.amdgcn.workitem.id.x"),
    ],
    ids=["a later PTX", "the other vendor"],
)
def test_a_guarded_name_does_not_narrow_the_verdict(tmp_path, test, callee):
    (path := tmp_path / "m.ll").write_text(
        'target triple = "nvptx64-nvidia-cuda"\n@arch = constant [12 x i8] c"__CUDA_ARCH\\00"\n'
        "define void @f() {\n  call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
        f"  %a = call i32 @__nvvm_reflect(ptr @arch)\n  %c = icmp {test}\n"
        f"  br i1 %c, label %new, label %end\nnew:\n  call i32 @{callee}()\n  br label %end\n"
        "end:\n  ret void\n}\n"
    )
    checker = Checker([], None, strict=False)
    with Tree([str(path)], hints=counting_hints(checker)) as tree:
        assert report(tree.counts, checker).least_ptx == (Version("3.2"), "sm_20", ())


def test_an_instruction_as_old_as_the_oldest_target_needs_no_branches():
    depends = counting_hints(Checker([], None, strict=False)).depends_on_target
    opcodes = "sub.rn.f32", "rsqrt.approx.ftz.f64"
    assert [depends(Site(each, Kind.PTX)) for each in opcodes] == [False, True]


@pytest.mark.needs("llvm", "hip")
@pytest.mark.parametrize("target", ["sm_80", "gfx906"])
def test_so_it_is_for_a_real_library(tmp_path, target):
    library, path = prefix("hip") / "triton/backends/amd/lib/ockl.bc", tmp_path / "ockl.ll"
    subprocess.run([tool("llvm", "llvm-dis"), library, "-o", path], check=True)
    assert sum(problems(path, target)) > 100
