"""To LLVM's parser, lines and spaces mean nothing. Nor do they to `scan`."""

import random
import re
import subprocess

import pytest

from ptxq.regen.tools.toolchains import prefix, tool
from ptxq.syntax.ir.printed_form import is_printed
from ptxq.syntax.streams import PIECE

MODULE = """\
target triple = "amdgcn-amd-amdhsa"
%packet = type { i32, [2 x i16] }
@__oclc_ISA_version = external addrspace(4) constant i32
@text = constant [16 x i8] c"/*; @llvm.trap()"
declare i32 @llvm.amdgcn.sudot4(i1, i32, i1, i32, i32, i1)
define { i32, i32 } @dot(i32 %x) #0 {
entry:
  %v = load i32, ptr addrspace(4) @__oclc_ISA_version
  %c = icmp uge i32 %v, 11000
  br i1 %c, label %new, label %old
new:
  %n = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
  switch i32 %n, label %old [
    i32 1, label %old
  ]
old:
  %r = tail call i32 @llvm.amdgcn.sdot4(i32 %x, i32 %x, i32 0, i1 false)
  call void asm sideeffect "s_nop 0\\0As_waitcnt_vscnt null, 0", ""()
  ret { i32, i32 } poison
}
define i16 @size() "target-cpu"="gfx1100" {
  %p = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %g = getelementptr %packet, ptr addrspace(4) %p, i64 0, i32 1, i32 1
  %s = load i16, ptr addrspace(4) %g, align 2
  call void @llvm.amdgcn.s.dcache.wb()
  ret i16 %s
}
attributes #0 = { nounwind "target-cpu"="gfx906" "target-features"="-dot1-insts" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
"""
TOKEN = re.compile(r'[c!]?"[^"]*"|[@%!#]?[\w.]+:?|\S')
GAPS = [" ", "\n", "\t", "   ", "\r\n", " ; @llvm.trap()\n", ' /* " @llvm.trap()\n*/ ']
EXPECTED = [
    ("llvm.amdgcn.permlane64", "skipped"),
    ("llvm.amdgcn.sdot4", "failure"),
    ("s_nop", "ok"),
    ("s_waitcnt_vscnt", "failure"),
    ("llvm.amdgcn.dispatch.ptr", "ok"),
    ("workgroup_size_y", "ok"),
    ("llvm.amdgcn.s.dcache.wb", "failure"),
]
PADDING = "".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(PIECE // 30))


def scattered(seed):
    chance = random.Random(seed)
    gaps = GAPS[: 1 + seed % len(GAPS)]
    text = "".join(token + chance.choice(gaps) for token in TOKEN.findall(MODULE))
    if seed % 2:
        text = re.sub(r" ?([=,(){}]) ?", r"\1", text).replace("\\0A", "\n")
    return text


@pytest.mark.parametrize("text", [MODULE, *map(scattered, range(14))], ids=range(15))
def test_any_layout_has_the_same_uses(scanned, text):
    found = scanned("m.ll", text, "gfx906")
    assert [(each.name, each.status) for each in found] == EXPECTED
    lines = text.split("\n")
    for each in found:
        start = "load" if each.kind == "field" else each.spelling
        assert lines[each.line - 1][each.column - 1 :].startswith(start)


@pytest.mark.needs("llvm")
@pytest.mark.parametrize("seed", [0, 6, 13])
def test_llvm_takes_those_layouts(seed):
    command = [tool("llvm", "llvm-as"), "-disable-output"]
    done = subprocess.run(command, input=scattered(seed), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("edit", "uses"),
    [
        (" declare void @llvm.trap()\n", []),
        ("declare void\n@llvm.trap()\n", []),
        (f"/*\n{PADDING}call void @llvm.trap()\n{PADDING}*/\n", []),
        ("define void @g() {\n  call void @llvm.trap\n()\n  ret void\n}\n", ["llvm.trap"]),
        ("define void @g() {\n  call void @llvm.trap ; why\n()\n  ret void\n}\n", ["llvm.trap"]),
        ('define void @g() {\n  call void asm "\ns_nop 0\n", ""()\n  ret void\n}\n', ["s_nop"]),
        ('define void @g() {\n  call void asm\n"s_nop 0", ""()\n  ret void\n}\n', ["s_nop"]),
        (
            "define void @g() {\n  %p = call ptr @llvm.amdgcn.dispatch.ptr ()\n"
            "  %h=load i16, ptr %p\n  ret void\n}\n",
            ["llvm.amdgcn.dispatch.ptr", "header"],
        ),
        (
            "define void @g () {\n  %p = call ptr @llvm.amdgcn.dispatch.ptr()\n"
            "  %h=load i16, ptr %p\n  ret void\n}\n",
            ["llvm.amdgcn.dispatch.ptr", "header"],
        ),
        ('define void @g() {\n  call void asm\n"s_nop 0"\n,\n""\n()\n  ret void\n}\n', ["s_nop"]),
        (
            "define void @g() {\n  call void @llvm.amdgcn.s.nop(i16 0) call void @llvm.trap()\n"
            "  ret void\n}\n",
            ["llvm.amdgcn.s.nop", "llvm.trap"],
        ),
    ],
    ids=range(11),
)
def test_an_edit_deep_in_a_printed_module(scanned, edit, uses):
    last = "define void @h() {\n  call void @llvm.debugtrap()\n  ret void\n}\n"
    text = MODULE.partition("%")[0] + PADDING + edit + PADDING + last
    found = scanned("m.ll", text)
    assert [each.name for each in found] == [*uses, "llvm.debugtrap"]
    assert (found[-1].line, found[-1].column) == (text.count("\n") - 2, 14)


def test_a_long_result_type_is_laid_out_as_printed():
    assert is_printed(b"define { %s } @f() {\n  unreachable\n}\n" % b", ".join([b"float"] * 200))


@pytest.mark.needs("llvm", "hip")
def test_what_llvm_prints_is_not_reflowed():
    library = prefix("hip") / "triton/backends/amd/lib/ockl.bc"
    assert is_printed(subprocess.check_output([tool("llvm", "llvm-dis"), library, "-o", "-"]))
    assert is_printed(MODULE.encode()) and not is_printed(scattered(0).encode())


@pytest.mark.parametrize("gap", ["\n", " ; control\n"])
def test_wrapped_arguments_deep_in_a_printed_module_are_judged(scanned, gap):
    call = f"call i32 @llvm.amdgcn.mov.dpp.i32(i32 %x,{gap}    i32 %x, i32 15, i32 15, i1 false)"
    text = MODULE.partition("%")[0] + PADDING * 2 + f"define void @g(i32 %x) {{\n  {call}\n}}\n"
    (found,) = scanned("m.ll", text, "gfx900")
    assert found.status == "failure" and "must be a constant" in found.note
