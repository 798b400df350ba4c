from collections import Counter

import pytest

from ptxq.scan.readers.ir import counting
from ptxq.scan.readers.ir.counting import count_sites
from ptxq.scan.readers.ir.hints import CountingHints
from ptxq.scan.readers.ir.reader import read_uses
from ptxq.syntax.ir import functions
from ptxq.syntax.streams import PIECE

AMD = 'target triple = "amdgcn-amd-amdhsa"\n'
NVIDIA = 'target triple = "nvptx64-nvidia-cuda"\n'
ARCH = (
    '@arch = constant [12 x i8] c"__CUDA_ARCH\\00"\n@ftz = constant [11 x i8] c"__CUDA_FTZ\\00"\n'
)
REDUX = "  %r = call i32 @llvm.nvvm.redux.sync.add(i32 1, i32 -1)\n"
MFMA = "  %r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16()\n"
IF = "\nbr i1 %c, label %new, label %end"
PACKET = "  %p = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n"


def function(body, attributes=""):
    return f"define void @f() {attributes} {{\n{body}  ret void\n}}\n"


def reflecting(test, string="arch"):
    query = f"  %a = call i32 @__nvvm_reflect(ptr @{string})\n"
    return NVIDIA + ARCH + function(f"{query}{test}\nnew:\n{REDUX}  br label %end\nend:\n")


@pytest.mark.parametrize("header", ["", AMD])
def test_only_calls_are_uses(scanned, header):
    text = header + (
        "declare i32 @llvm.amdgcn.workitem.id.y()\n"
        '@s = constant [9 x i8] c"@llvm.amdgcn.s.barrier()"\n'
        '@llvm.used = appending global [1 x ptr] [ptr @llvm.amdgcn.module.lds]\n'
    ) + function(
        "  ; call void @llvm.amdgcn.s.barrier()\n"
        '  %"a;b" = call i64 @llvm.amdgcn.ballot.i64(i1 %c) ; @llvm.trap()\n'
        '  call void @"llvm.amdgcn.s.nop"(i16 0)\n'
        '  call void asm sideeffect "s_nop 0\\0As_waitcnt vmcnt(0) ; @llvm.trap()", ""()\n'
    )  # fmt: skip
    found = scanned("m.ll", text)
    assert [each.spelling for each in found] == [
        "llvm.amdgcn.ballot.i64", "llvm.amdgcn.s.nop", "s_nop", "s_waitcnt",
    ]  # fmt: skip
    assert found[0].name == "llvm.amdgcn.ballot"
    for each in found:
        assert text.split("\n")[each.line - 1][each.column - 1 :].startswith(each.spelling)


@pytest.mark.parametrize(
    ("test", "statuses"),
    [
        ("%c = icmp sge i32 %a, 800" + IF, "skipped ok"),
        ("%c = icmp ult i32 %a, 800" + IF, "failure skipped"),
        ("switch i32 %a, label %end [\n i32 800, label %new\n]", "skipped ok"),
        ("%d = icmp sgt i32 %a, 799\n%c = and i1 %d, %x" + IF, "skipped ok"),
        ("%b = sdiv i32 %a, 10\n%c = icmp eq i32 %b, 80" + IF, "warning ok"),
        ("store i32 %a, ptr %s\n%c = load i1, ptr %s" + IF, "warning ok"),
        ("br i1 %x, label %new, label %end", "failure ok"),
        ("%g = getelementptr i1, ptr %s, i32 %a\n%c = load i1, ptr %g" + IF, "failure ok"),
        ("%g = getelementptr i1, ptr @table, i32 %a\n%c = load i1, ptr %g" + IF, "warning ok"),
    ],
)
def test_branches_on_reflect(status_of, test, statuses):
    found = [status_of("redux", "m.ll", reflecting(test), each) for each in ("sm_75", "sm_80")]
    assert found == statuses.split()


@pytest.mark.parametrize("steps", [3, 300])
def test_a_long_chain_of_values_leads_to_the_branch(status_of, steps):
    chain = "".join(f"%v{n + 1} = add i32 %v{n}, 1\n" for n in range(steps))
    test = f"%v0 = add i32 %a, 0\n{chain}%c = icmp sge i32 %v{steps}, {800 + steps}" + IF
    found = [status_of("redux", "m.ll", reflecting(test), each) for each in ("sm_75", "sm_80")]
    assert found == ["skipped", "ok"]


def test_functions_that_branch_alike_keep_their_own_branches(scanned):
    def branching(first, taken, other):
        return function(
            f"  %{first} = call i32 @__nvvm_reflect(ptr @arch)\n"
            f"  %{first + 1} = icmp sge i32 %{first}, 800, !dbg !{first}\n"
            f"  br i1 %{first + 1}, label %{first + taken}, label %{first + other}\n"
            f"{first + 2}:\n{REDUX}  br label %{first + 3}\n{first + 3}:\n"
        )

    text = NVIDIA + ARCH + branching(1, 2, 3) + branching(8, 3, 2) + branching(98, 2, 3)
    found = [each.status for each in scanned("m.ll", text, "sm_75")]
    assert found == ["skipped", "failure", "skipped"]


def test_other_reflections_are_undecided(status_of):
    text = reflecting("%c = icmp ne i32 %a, 0" + IF, "ftz")
    assert status_of("redux", "m.ll", text, "sm_75") == "warning"
    rejoined = text.replace(REDUX, "").replace("end:\n", "end:\n" + REDUX)
    assert status_of("redux", "m.ll", rejoined, "sm_75") == "failure"


def test_amd_isa_version(status_of):
    text = AMD + function(
        "  %v = load i32, ptr addrspace(4) @__oclc_ISA_version\n  %c = icmp eq i32 %v, 9010\n"
        f"  br i1 %c, label %a, label %b\na:\n{MFMA}  ret void\nb:\n"
    )
    assert [status_of("mfma", "m.ll", text, t) for t in ("gfx90a", "gfx900")] == ["ok", "skipped"]


@pytest.mark.parametrize(
    ("attributes", "targets", "status"),
    [
        ("nounwind", ["gfx1100"], "failure"),
        ('"target-cpu"="gfx942"', ["gfx1100"], "warning"),
        ('"target-cpu"="gfx942"', ["sm_90"], "failure"),
        ('"target-cpu"="gfx1100"', ["gfx1100"], "failure"),
        ('"target-cpu"="gfx1100"', [], "failure"),
        ('"target-features"="+mai-insts"', ["gfx1100"], "warning"),
        ('"target-features"="+dot8-insts"', ["gfx900"], "failure"),
    ],
)
def test_a_functions_own_target(status_of, attributes, targets, status):
    grouped = AMD + function(MFMA, "#3") + f"attributes #3 = {{ {attributes} }}\n"
    other_module = AMD + 'attributes #3 = { "target-cpu"="gfx90a" }\n'
    for text in (grouped + other_module, AMD + function(MFMA, attributes)):
        assert status_of("mfma", "m.ll", text, *targets) == status


def test_wave_sizes(status_of):
    def ballot(argument, attributes=""):
        return AMD + function(f"call i32 @llvm.amdgcn.ballot.i32(i1 {argument})\n", attributes)

    wide = '"target-features"="+wavefrontsize64"'
    assert status_of("ballot", "m.ll", ballot("%c"), "gfx1100") == "ok"
    assert status_of("ballot", "m.ll", ballot("%c", wide), "gfx1100") == "failure"
    assert status_of("ballot", "m.ll", ballot("%c"), "gfx942") == "failure"
    assert status_of("ballot", "m.ll", ballot("true"), "gfx942") == "ok"


@pytest.mark.parametrize(
    ("name", "targets", "llvm", "status"),
    [
        ("llvm.amdgcn.banana", [], None, "failure"),
        ("llvm.nvvm.barrier0", [], 18, "ok"),
        ("llvm.nvvm.barrier0", [], 22, "warning"),
        ("llvm.nvvm.barrier.cta.sync.aligned.all", [], 18, "failure"),
        ("llvm.amdgcn.buffer.load.f32", [], None, "warning"),
        ("llvm.amdgcn.buffer.load.f32", ["gfx900"], None, "failure"),
        ("llvm.amdgcn.buffer.load.f32", ["gfx900"], 14, "warning"),
        ("llvm.nvvm.shfl.sync.i32", ["sm_80"], None, "warning"),
        ("llvm.nvvm.shfl.sync.i32", [], 22, "failure"),
        ("llvm.memcpy.p0i8.p0i8.i64", [], 10, "ok"),
        ("llvm.lifetime.start.p0", ["sm_80"], None, "ok"),
        ("llvm.fabs.f32.1", [], None, "warning"),
        ("llvm.amdgcn.sdot4.i32", [], None, "failure"),
        ("llvm.sin.f32", ["sm_75"], None, "warning"),
        ("llvm.x86.aesni.aesenc", ["sm_80"], None, "failure"),
    ],
)
def test_releases(status_of, name, targets, llvm, status):
    assert status_of("llvm", "m.ll", f"call void @{name}()", *targets, llvm=llvm) == status


def test_a_module_for_the_host_is_left_alone(status_of):
    text = 'target triple = "x86_64-linux"\n' + function("call void @llvm.x86.aesni.aesenc()\n")
    assert status_of("aes", "m.ll", text, "sm_80") == "skipped"


@pytest.mark.parametrize(
    ("indexing", "loaded", "field", "warning"),
    [
        ("i8, ptr addrspace(4) %p, i64 6", "i16", "workgroup_size_y", ""),
        ("inbounds nuw i32, ptr addrspace(4) %p, i64 4", "i32", "grid_size_y", ""),
        ("[4 x i16], ptr addrspace(4) %p, i64 1, i32 2", "float", "grid_size_x", ""),
        ("%packet, ptr addrspace(4) %p, i64 0, i32 2, i32 2", "i32", "grid_size_z", ""),
        ("i8, i8 addrspace(4)* %p, i64 40", "i8 addrspace(1)*", "kernarg_address", ""),
        ("i8, ptr addrspace(4) %p, i64 12", "i16", "grid_size_x", "partial"),
        ("i8, ptr addrspace(4) %p, i64 14", "i32", "grid_size_x", "straddling"),
        ("i8, ptr addrspace(4) %p, i64 4", "<2 x i16>", "workgroup_size_x", ""),
        ("i8, ptr addrspace(4) %p, i64 4", "i32", "workgroup_size_x", "straddling"),
        ("i8, ptr addrspace(4) %p, i64 64", "i32", "dispatch+64", "no known field"),
        ("i8, ptr addrspace(4) %p, i64 %n", "i32", None, ""),
    ],
)
def test_loads_from_the_dispatch_packet(scanned, indexing, loaded, field, warning):
    body = (
        f"{PACKET}  %g = getelementptr {indexing}\n"
        "  %c = addrspacecast ptr addrspace(4) %g to ptr\n"
        f"  %v = load {loaded}, ptr %c, align 4\n"
    )
    elsewhere = function("  %v = load i32, ptr addrspace(4) %p\n")
    text = AMD + "%packet = type { i8, [5 x i16], [3 x i32] }\n" + function(body) + elsewhere
    loads = [each for each in scanned("m.ll", text) if each.kind == "field"]
    assert [each.name for each in loads] == [field] * bool(field)
    for each in loads:
        assert (each.status, each.line) == ("warning" if warning else "ok", 7)
        assert each.note.startswith(warning)


def test_calls_and_comments_on_long_lines(names):
    wide = "i32 1, " * 200
    body = (
        f"  ; {wide} call void @llvm.trap()\n"
        f"  call void (...) @llvm.donothing({wide}i32 1) call void @llvm.debugtrap()\n"
    )
    assert names("m.ll", AMD + function(body)) == ["llvm.donothing", "llvm.debugtrap"]


def test_pointers_with_quoted_names(names):
    body = PACKET.replace("%p", '%"a %b"') + '  %v = load i16, ptr addrspace(4) %"a %b"\n'
    assert names("m.ll", AMD + function(body)) == ["llvm.amdgcn.dispatch.ptr", "header"]


def test_typed_pointers(names):
    body = (
        "  %p = call i8 addrspace(4)* @llvm.amdgcn.dispatch.ptr()\n"
        "  %b = getelementptr inbounds i8, i8 addrspace(4)* %p, i64 20\n"
        "  %z = bitcast i8 addrspace(4)* %b to i32 addrspace(4)*\n"
        "  %v = load i32, i32 addrspace(4)* %z, align 4\n"
    )
    assert names("m.ll", AMD + function(body)) == ["llvm.amdgcn.dispatch.ptr", "grid_size_z"]


@pytest.mark.parametrize(
    ("version", "field"), [(400, "hidden_global_offset_x"), (500, "hidden_remainder_z")]
)
def test_the_modules_code_object_version(names, version, field):
    offset, loaded = (0, "i64") if version == 400 else (22, "i16")
    body = (
        "  %p = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\n"
        f"  %g = getelementptr i8, ptr addrspace(4) %p, i64 {offset}\n"
        f"  %v = load {loaded}, ptr addrspace(4) %g\n"
    )
    flag = f'!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}}}\n'
    assert names("m.ll", AMD + function(body) + flag)[-1] == field


def test_an_excerpt_assumes_the_pointer_by_its_name(scanned):
    [load] = scanned(
        "excerpt",
        "k.ll:3:declare i32 @llvm.amdgcn.workitem.id.x()\n"
        "k.ll:12:  %g = getelementptr i8, i8 addrspace(4)* %dispatch.ptr, i64 16\n"
        "k.ll:13:  %c = bitcast i8 addrspace(4)* %g to i32 addrspace(4)*\n"
        "k.ll:14:  %v = load i32, i32 addrspace(4)* %c, align 4\n",
    )
    assert (load.name, load.line) == ("grid_size_y", 4) and "assumed" in load.note


@pytest.mark.parametrize("workers", [1, 3])
def test_counting_in_pieces_and_on_several_cores_misses_nothing(tmp_path, monkeypatch, workers):
    load = function(PACKET + "  %v = load i16, ptr addrspace(4) %p\n" + MFMA * 9, "#1")
    branch = reflecting("%c = icmp sge i32 %a, 800" + IF)
    path = tmp_path / "m.ll"
    path.write_text((AMD + load * 7 + 'attributes #1 = { "target-cpu"="gfx942" }\n' + branch) * 5)
    with path.open("rb") as file:
        sites = count_sites(file, CountingHints())
        file.seek(0)
        whole = list(read_uses(file, sites))
        monkeypatch.setattr(functions, "USUAL_PIECE", 100)
        monkeypatch.setattr(counting, "_LEAST_SHARE", 1000)
        file.seek(0)
        assert list(read_uses(file, sites)) == whole
        file.seek(0)
        assert count_sites(file, CountingHints(), workers) == Counter(use.site for use in whole)
    assert len(whole) == 5 * (7 * 11 + 1)


def test_an_excerpt_does_not_follow_a_number_into_the_next_function(names):
    text = (
        "2:  %1 = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n"
        "3:  %2 = load i16, ptr addrspace(4) %1\n"
        "9:  %2 = load i16, ptr addrspace(4) %1\n"
    )
    assert names("excerpt", text) == ["llvm.amdgcn.dispatch.ptr", "header"]


@pytest.mark.parametrize(
    ("between", "fields"),
    [
        (" %2 = load i32, ptr addrspace(4) @scale\n", []),
        ("-%3 = atomicrmw add ptr %0, i32 1\n+%3 = atomicrmw add ptr %0, i32 2\n", ["header"]),
    ],
    ids=["the next function", "a changed line"],
)
def test_what_ends_a_function_in_an_excerpt(names, between, fields):
    text = f"{PACKET.replace('%p', '%2')}{between}  %5 = load i16, ptr addrspace(4) %2\n"
    assert names("excerpt", text)[1:] == fields


@pytest.mark.parametrize("other_group", ["#1", "#2", ""])
def test_functions_are_counted_under_their_own_targets(tmp_path, other_group):
    module = (
        AMD
        + "declare void @llvm.trap()\n; call void @llvm.debugtrap()\n"
        + function(MFMA, "#1")
        + function(MFMA, other_group)
        + 'attributes #1 = { "target-cpu"="gfx942" }\nattributes #2 = { "target-cpu"="gfx90a" }\n'
    )
    path = tmp_path / "m.ll"
    path.write_text(module * 500)
    with path.open("rb") as file:
        counted = count_sites(file, CountingHints())
        file.seek(0)
        assert counted == Counter(use.site for use in read_uses(file, counted))
    assert counted.total() == 1000 and all(counted.values())


@pytest.mark.parametrize("prefix", ["9-", "m.ll-9-", "-"])
def test_a_declaration_in_the_context_of_grep_or_in_a_diff_is_no_use(names, prefix):
    text = f"{prefix}declare i32 @llvm.amdgcn.workitem.id.y()\n{PACKET}"
    assert names("m.ll", text) == ["llvm.amdgcn.dispatch.ptr"]


@pytest.mark.parametrize("typo", ["%d: = add i32 %a, 1", "%__nvvm_reflect:"])
def test_a_faulty_line_that_looks_like_a_label(names, typo):
    text = reflecting(f"%c = icmp sge i32 %a, 800\n{typo}{IF}")
    assert names("m.ll", text) == ["llvm.nvvm.redux.sync.add"]


LOAD = "%v = load i16, ptr addrspace(4) %p"


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        (f"{PACKET}  ; {LOAD}\n", []),
        (f"{PACKET}  %v = load i16, ptr addrspace(4) @g ; not ptr addrspace(4) %p\n", []),
        (f"{PACKET}  %v = call i16 @g(ptr addrspace(4) %p)\n", []),
        (f"{PACKET}  store ptr addrspace(4) %p, ptr %slot\n", []),
        (f"{PACKET[:-1]} {LOAD}\n", ["header"]),
        (
            f"{PACKET}  {LOAD}\n".replace("(4)", "(2)") + "  store i8 0, i8 addrspace(4)* %o\n",
            ["header"],
        ),
        (f"{PACKET}{PACKET.replace(') @', ')@').replace('%p', '%q')}  {LOAD[:-1]}q\n", ["header"]),
    ],
    ids=["comment", "after a global", "argument", "stored", "one line", "LLVM 6", "no space"],
)
def test_what_loads_through_a_launch_pointer(names, body, fields):
    padding = ";\n" * PIECE  # past the close check of the layout
    found = names("m.ll", AMD + padding + function(body))
    assert [each for each in found if each != "llvm.amdgcn.dispatch.ptr"] == fields


def test_a_cast_pointer_is_followed_into_the_next_part_of_its_function(names, monkeypatch):
    monkeypatch.setattr(functions, "USUAL_PIECE", 100)
    monkeypatch.setattr(functions, "LARGEST_FUNCTION", 100)
    cast = "  %c = addrspacecast ptr addrspace(4) %p to ptr\n"
    later = "  %o = load i8, ptr addrspace(4) %other\n  %v = load i16, ptr %c\n"
    text = AMD + function(PACKET + cast + later * 4)
    assert names("m.ll", text)[1:] == ["header"] * 4
