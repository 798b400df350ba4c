"""`scan` judges the constant arguments of calls."""

import io
from collections import Counter

import pytest

from ptxq.model.kinds import Kind
from ptxq.model.operands import OperandVerdict
from ptxq.scan.readers.ir import site_counter
from ptxq.scan.readers.ir.constants import judged
from ptxq.scan.readers.ir.counting import count_sites
from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.readers.ir.reader import read_uses
from ptxq.scan.vocabulary import names_of
from ptxq.syntax.ir.calls import CALL

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
DECLARATION = "declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)\n"


def function(*calls, name="f"):
    return f"define void @{name}(i32 %x) {{\n" + "".join(calls) + "  ret void\n}\n"


def dpp(control):
    arguments = f"i32 poison, i32 %x, i32 {control}, i32 15, i32 15, i1 false"
    return f"  call i32 @llvm.amdgcn.update.dpp.i32({arguments})\n"


def test_a_size_that_needs_a_later_processor(ptxq):
    call = (
        "  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) null,"
        " ptr addrspace(3) noundef align 4 null, i32 noundef 16, i32 0, i32 0)\n"
    )
    refused = ptxq("scan", "-", "-t", "gfx942", stdin=TRIPLE + function(call))
    assert refused.status == 1 and "size 16" in refused.out and "gfx950" in refused.out
    assert ptxq("scan", "-", "-t", "gfx950", stdin=TRIPLE + function(call)).status == 0


def test_each_call_has_its_own_verdict(scanned):
    text = TRIPLE + function(dpp(273), dpp(323), dpp("%x"), f";{dpp(256)}") + DECLARATION
    found = scanned("k.ll", text, "gfx1030")
    assert [(each.line, each.status) for each in found] == [
        (3, "ok"),
        (4, "failure"),
        (5, "failure"),
    ]
    assert {each.cause for each in found[1:]} == {"wrong-operands"}


BRANCHED = """
  %v = load i32, ptr addrspace(4) @__oclc_ISA_version
  %old = icmp slt i32 %v, 10000
  br i1 %old, label %gfx9, label %gfx10
gfx9:
{}  ret void
gfx10:
{}"""


def test_a_branch_on_the_processor_guards_a_constant(scanned):
    text = TRIPLE + function(BRANCHED.format(dpp(323), dpp(353)))
    assert "failure" not in {each.status for each in scanned("k.ll", text, "gfx942", "gfx1030")}
    swapped = TRIPLE + function(BRANCHED.format(dpp(353), dpp(323)))
    assert {each.status for each in scanned("k.ll", swapped, "gfx942", "gfx1030")} == {"failure"}


def test_a_helper_that_such_a_branch_may_choose_is_only_doubted(scanned):
    helper = function(dpp(323)).replace("define", "define internal")
    asking = "@__oclc_ISA_version = external addrspace(4) constant i32\n"
    assert scanned("k.ll", TRIPLE + helper, "gfx1030")[0].status == "failure"
    assert scanned("k.ll", TRIPLE + asking + helper, "gfx1030")[0].status == "warning"


@pytest.mark.parametrize("last", ["", function(BRANCHED.format(dpp(323), dpp(1)), name="h")])
def test_counting_agrees_with_reading(last):
    bodies = function(dpp(323), dpp(323), dpp(1)) + function(dpp("%x"), dpp(600), name="g")
    text = (TRIPLE + bodies + last + DECLARATION).encode()
    counted = count_sites(io.BytesIO(text), CountingHints())
    assert counted == Counter(each.site for each in read_uses(io.BytesIO(text), counted))
    assert len(counted) >= 4


def test_calls_that_differ_in_the_variable_for_a_constant_are_counted_apart():
    text = (TRIPLE + function(dpp("%first"), dpp("%second"), dpp("%first"))).encode()
    counted = count_sites(io.BytesIO(text), CountingHints())
    reasons = {site.verdict.objections[0].reason: times for site, times in counted.items()}
    assert {reason.split()[-3]: times for reason, times in reasons.items()} == {
        "%first": 2,
        "%second": 1,
    }


def test_calls_that_are_judged_early_to_save_memory_count_once(monkeypatch):
    text = (TRIPLE + function(dpp(323), dpp(1), dpp("%x")) * 1000).encode()
    at_the_end = count_sites(io.BytesIO(text), CountingHints())
    monkeypatch.setattr(site_counter, "_MOST_UNJUDGED", 1)
    assert count_sites(io.BytesIO(text), CountingHints()) == at_the_end
    assert at_the_end.total() == 3000


def test_the_constants_of_a_very_long_call_are_judged():
    short, long = (dpp(0x999).replace("i32 %", f"i32 {n * 'range(i32 0, 9) '}%") for n in (0, 70))
    assert len(long) > 1000
    [site] = count_sites(io.BytesIO((TRIPLE + function(short, long)).encode()), CountingHints())
    assert site.verdict.objections


def test_the_text_of_a_call_passes_a_global_and_ends_at_the_next_call():
    line = b'call @llvm.nvvm.a(ptr @llvm.used, ptr @g, i32 1) call @"llvm.nvvm.b"(i1 true)\nret'
    assert CALL.findall(line) == [
        b"llvm.nvvm.a(ptr @llvm.used, ptr @g, i32 1) call ",
        b'llvm.nvvm.b"(i1 true)',
    ]


def test_the_search_leaves_out_only_arguments_that_have_no_verdict():
    calls = [name.encode() + b"(i8 %wrong)" for name in names_of(Kind.LLVM)]
    shortened = [call for call in calls if CALL.findall(b"@" + call) != [call]]
    assert len(shortened) > 50
    assert {judged(call)[1] for call in shortened} == {OperandVerdict()}


SOURCE = """
#define ROW_BCAST31 0x143
#define SAME (ROW_BCAST31 + 0)
#define MOVE(x, control) __builtin_amdgcn_mov_dpp(x, control, 15, 15, false)
#if defined(__GFX9__)
#define OWN 0x143
#else
#define OWN 0x161
#endif
template <int T> __device__ int inner(int x, int n) {{ return {}; }}
__global__ void k(int *p) {{ *p = inner<1>(*p, 1); }}
"""


@pytest.mark.parametrize(
    ("call", "status", "is_checked"),
    [
        ("__builtin_amdgcn_mov_dpp(x, 0x111, 15, 15, false)", "ok", True),
        ("__builtin_amdgcn_mov_dpp(x, 0x143, 15, 15, false)", "failure", True),
        ("__builtin_amdgcn_mov_dpp(x, SAME, 15, 15, false)", "failure", True),
        ("MOVE(x, ROW_BCAST31)", "failure", True),
        ("MOVE(x, n)", "failure", True),
        ("MOVE(x, T)", "ok", False),
        ("MOVE(x, OWN)", "ok", False),
    ],
)
def test_a_builtin_in_source(scanned, call, status, is_checked):
    found = scanned("k.hip", SOURCE.format(call), "gfx1030")
    [use] = [each for each in found if "dpp" in each.name]
    assert (use.status, "constants" not in use.unchecked) == (status, is_checked)


def test_an_operation_of_mlir(scanned):
    text = "".join(
        f"%{n} = rocdl.update.dpp %a, %b with {n}, 15, 15, true : i32\n" for n in (1, 323)
    )
    assert [each.status for each in scanned("k.mlir", text, "gfx1030")] == ["ok", "failure"]
