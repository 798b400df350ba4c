"""What the recorder and the test ask of ptxq. Paths are relative to inputs/.

Choose questions whose answers are settled, so that a corrected table fails no test.
"""

import shlex
from typing import NamedTuple


class Mode(NamedTuple):
    """Questions that give one shape of record, and the fields that programs branch on."""

    questions: list[str]
    vocabularies: str = ""


KINDS = "llvm builtin msvc clang gcc c cuda hip opencl rust mlir ptx gcn libdevice ocml ockl"
MAP_NAMES = [
    "llvm.amdgcn.sdot4",
    "llvm.amdgcn.ballot.i64",
    "llvm.amdgcn.dispatch.id",
    "llvm.arm.dmb",
    "%clock_hi",
    "vcc",
    "llvm.nvvm.barrier0",
    "llvm.nvvm.shfl.sync.i32",
    "llvm.nvvm.read.ptx.sreg.tid.x",
    "_mm_adds_epi8",
    "__builtin_ia32_aesenc128",
    "__shfl_xor_sync",
    "atomicAdd",
    "v_add_f32",
    "grid_size_x",
    "B32",
]
LIBRARY_FUNCTIONS = ["__nv_sinf", "__ocml_sin_f32", "__ockl_sdot4"]
SUPPORT_NAMES = [
    "llvm.amdgcn.sdot4",
    "llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16",
    "llvm.amdgcn.ballot",
    "llvm.amdgcn.buffer.load",
    "llvm.amdgcn.loop",
    "llvm.nvvm.wgmma.fence.sync.aligned",
    "__builtin_amdgcn_sudot4",
    "__dp4a",
    "%tid.x",
    "dp4a.s32.s32",
    "v_dot4_i32_i8",
]
PORT_NAMES = [
    "__dp4a",
    "__shfl_xor_sync",
    "__nanosleep",
    "__popc",
    "__builtin_amdgcn_sdot4",
    "llvm.nvvm.mma.m16n8k16.row.col.f32.f32",
    "llvm.nvvm.setmaxnreg.inc.sync.aligned.u32",
    "%tid.x",
]
INSTRUCTION_NAMES = ["cvt.s32.s16", "ld.global.nc.f32", "dot4_ss", "FSQRTri32", "v_dot4_i32_i8"]
REGISTER_NAMES = ["39", "B32", "%rd17", "vcc", "SCC", "VGPR_32"]
SEARCHES = [
    "sdot4",
    "nvvm.barrier0",
    "nvvm.shfl.sync.i32",
    "grid_size_x",
    "B32",
    "vcc_lo",
    "%clock_hi",
    "warpSize",
]

MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
WMMA = "v_wmma_f32_16x16x16_f16"
LINES = ["add.s32 %r1, %r2, %r3;", "v_mov_b32_dpp v1, v0 row_bcast:15", MMA]
# A call has no mnemonic. Its modes also ask the other questions, which fill the other fields.
CALL = "__builtin_amdgcn_ds_swizzle(x, 0x41f)"
INST_QUESTIONS = [
    "inst cvt.s32.s16",
    f"inst {' '.join(INSTRUCTION_NAMES)}",
    f"inst {shlex.join(LINES)} -t sm_80 -t gfx942 -t gfx1100",
    "inst",
]
INSTRUCTIONS_ARGUMENTS = [
    "",
    *map(repr, INSTRUCTION_NAMES),
    *(f"{line!r}, ['sm_80', 'gfx942', 'gfx1100']" for line in LINES),
]
IMMEDIATES = [("swizzle", "0x1c1f"), ("prmt", "0x5410"), ("dpp", "row_shr:1"), ("waitcnt", "0")]

# A mode's first command line also gives its TSV columns.
MODES = {
    "map": Mode(
        [
            "map llvm.amdgcn.sdot4",
            f"map {' '.join(MAP_NAMES)}",
            f"map {' '.join(LIBRARY_FUNCTIONS)}",
        ],
        "category link status arch links[].kind links[].link",
    ),
    "sreg": Mode(["sreg tid.x", "sreg"], "type amdgcn_fidelity"),
    "search": Mode([f"search {word}" for word in SEARCHES], "category status"),
    "support": Mode(
        [
            "support llvm.amdgcn.sdot4",
            f"support {' '.join(SUPPORT_NAMES)} -t sm_90 -t gfx900 -t gfx1201",
            "support llvm.nvvm.shfl.sync.bfly.i32 --target sm_60 --ptx 5.0",
        ],
        "status cause kind",
    ),
    "support --repro": Mode(["support llvm.amdgcn.sdot4 -t gfx900 --repro --format tsv"], "status"),
    "targets": Mode(["targets H100", "targets"], "vendor generation name"),
    "targets --diff": Mode(
        [
            "targets --diff gfx90a gfx942",
            "targets --diff gfx1100 gfx1201",
            "targets --diff sm_80 sm_90a",
        ],
        "change kind",
    ),
    "port": Mode(
        ["port __dp4a -t gfx942", f"port {' '.join(PORT_NAMES)}", "port %clusterid.x"],
        "vendor fidelity evidence[]",
    ),
    "scan": Mode(
        [
            "scan kernel.cu --format tsv",
            "scan . --target sm_75",
            "scan amd.ll amd.hip --target gfx1201",
            "scan amd.ll libnvvm.ll --llvm 18",
        ],
        "kind status cause",
    ),
    "scan --summary": Mode(
        ["scan kernel.cu --summary --format tsv", "scan . --summary"], "kind status"
    ),
    "explain": Mode(
        ["explain build.log", "explain build.log -t sm_60", "explain build.log -t gfx1201"], "cause"
    ),
    "inst": Mode(INST_QUESTIONS, "arch status modifiers[].kind explanation[].kind"),
    "inst of calls": Mode([f"inst {CALL!r}", *INST_QUESTIONS]),
    "reg": Mode(["reg 39", f"reg {' '.join(REGISTER_NAMES)}"], "arch kind"),
    "abi": Mode(["abi dispatch 0xc", "abi", "abi dispatch 13"], "struct"),
    "imm": Mode(
        [*(f"imm {field} {value}" for field, value in IMMEDIATES), "imm hwreg", "imm"], "field"
    ),
    "layout": Mode(
        [
            f"layout {MMA} --lane 0",
            "layout v_smfmac_f32_16x16x32_f16 -t gfx942 --lane 0",
            "layout v_mfma_scale_f32_16x16x128_f8f6f4 --formats fp4,fp8 --lane 0",
        ],
        "matrix",
    ),
    "layout of two": Mode(
        [f"layout {WMMA} {WMMA} -t gfx1201 --lane 0", f"layout {MMA} {MMA} --lane 0"], "passage"
    ),
    "rewrite": Mode(["rewrite inline.cu --format tsv", "rewrite kernel.cu"], "status"),
}

# Its columns are the first of those of --summary, and it has no JSON of its own.
SCAN_REPORT = "scan kernel.cu"

SARIF = "scan . missing.cu --target sm_75 --format sarif"
SARIF_VOCABULARIES = (
    "version runs[].columnKind runs[].tool.driver.name runs[].tool.driver.rules[].id"
    " runs[].results[].ruleId runs[].results[].level"
)

ALL = r"(?s).+"
# Each command line, with a pattern for the parts of its output that a program may rely on.
TEXTS = {
    "--version": r"^ptxq (?=\d+\.\d+)",
    "map llvm.amdgcn.sdot4 banana llvm.arm.dmb --to builtin": ALL,
    "map __builtin_arm_dmb --to llvm": ALL,
    "map __builtin_arm_dmb --to llvm --arch arm64": ALL,
    "map --to builtin < names.txt": ALL,
    "map - --columns llvm --no-header < names.txt": ALL,
    "map banana --json": ALL,
    **{
        f"map llvm.arm.dmb --columns llvm,category,since,until,msvc --format {format}": ALL
        for format in ("tsv", "csv", "jsonl", "markdown")
    },
    "sreg blockDim banana --to cuda": ALL,
    "sreg tid.x --columns name,volatile,amdgcn_fidelity --format csv": ALL,
    "targets gfx1100 --columns name,vendor,wave_sizes": ALL,
    "support llvm.amdgcn.sdot4 -t gfx900 --columns status,cause,kind": ALL,
    "support llvm.amdgcn.sdot4 -t gfx900 --repro": r"^(?:cat > probe\.ll|llc -mcpu=gfx900)",
    "port --header portable.cu": r"\bint __dp4a\(",
    "scan portable.cu --target gfx942": r"^(?:\S+:\d+:\d+: \w+: \w+:|  fix:)",
    "scan kernel.cu --target sm_75": r"^\S+:\d+:\d+: \w+: \w+:",
    "scan kernel.cu": r"^\(all\)",
    "scan - --lang cuda --columns path,line,column,name,kind,status < portable.cu": ALL,
    "explain --columns line,cause < build.log": r"^5\t.*",
    "translate --to builtin < names.txt": ALL,
    "translate --from llvm --to builtin names.txt": ALL,
    "export --lang rust --arch amdgcn": r"^pub fn .*\) -> \S+ \S+",
    "export --lang c --from builtin --to llvm --arch amdgcn": r"^const char .*\)",
    "export --lang python --arch amdgcn": r"^def .*:",
    "map __builtin_amdgcn_ballot_w32 --to llvm --overloaded": ALL,
    "search sdot8 --to builtin": ALL,
    "__builtin_amdgcn_sdot4 --to llvm": ALL,
    "imm lop3 '(a & b) | c' --columns value,hex": ALL,
    "imm waitcnt 0xc07f -t gfx942 --columns text": ALL,
    "layout v_mfma_f32_32x32x8_f16 --element D[5][7] --columns lane,register": ALL,
    f"layout {MMA} --format svg": r"^<svg\b",
    "annotate hopper.ptx": r"^  mov.u32 %r1, %tid.x;",
    "annotate -t gfx942 < amd.s": r"^v_dot4_i32_i8 v0, v1, v2, v3",
    "rewrite inline.cu": r"^(?:\+\+\+ \S+|\+#ifdef __HIP__  // ptxq|\+ *PTXQ_REFUSE\()",
    "scan inline.cu --configured-targets --columns line,targets": r"^[24]\t.*",
}

# The statuses that the command lines above do not show.
STATUSES = [
    "banana",
    "--help",
    "map llvm.amdgcn.sdot4 --llvm 99",
    "map llvm.nvvm.barrier0 --llvm 22",
    "map llvm.amdgcn.sdot4 --columns banana",
    "map llvm.amdgcn.sdot4 --banana",
    "sreg banana",
    "sreg tid.x --to banana",
    "search banana",
    "search sdot4 --category banana",
    "support llvm.amdgcn.sdot4 -t gfx942",
    "support llvm.amdgcn.loop -t gfx942",
    "support llvm.amdgcn.sdot4 -t banana",
    "support banana",
    "targets banana",
    "targets --diff gfx942",
    "port banana",
    "port __dp4a -t banana",
    "port --header kernel.cu -t sm_80",
    "port --header hopper.ptx",
    "scan kernel.cu -t sm_75 --strict",
    "scan kernel.cu -t sm_75 -D FAST",
    "scan kernel.cu -t sm_75 -U FAST --strict",
    "scan missing.cu",
    "explain -m banana",
    "explain missing.log",
    "inst banana",
    "inst cvt --format banana",
    "reg banana",
    "reg --arch banana",
    "abi dispatch banana",
    "abi --code-object 3",
    "translate --to llvm missing.ll",
    "export --lang c --from msvc --to mlir --arch amdgcn",
    "export --lang banana",
    "inst popc.b32 -t gfx942",
    "inst llvm.amdgcn.loop(0) -t gfx942",
    "imm dpp 0x142 -t gfx1100",
    "imm waitcnt 'vmcnt(20)' -t gfx803",
    "layout wmma::mma_sync",
    f"layout {MMA} --lane 32",
    "annotate --lang ptx < names.txt",
    "annotate kernel.cu",
    "rewrite missing.cu",
    "lsp --help",
    "lsp --banana",
]

# A mode's first word is the function, and each question is the source text of its arguments.
CALLS = {
    "map_name": Mode(
        [*map(repr, MAP_NAMES + LIBRARY_FUNCTIONS), "'__builtin_arm_dmb', arch='arm', llvm=18"],
        "category link status links[].kind links[].link",
    ),
    "translate_name": Mode([f"'llvm.amdgcn.sdot4', {kind!r}" for kind in KINDS.split()]),
    "translate_text": Mode(["'llvm.amdgcn.sdot4', 'builtin', source='llvm', arch='amdgcn'"]),
    "search": Mode(
        [f"[{word!r}]" for word in SEARCHES] + ["'sdot[48]$', regex=True, targets='gfx942'"],
        "category status",
    ),
    "special_registers": Mode(["", "'threadIdx.x'"], "amdgcn_fidelity"),
    "registers": Mode([*map(repr, REGISTER_NAMES), "39", "in_class='B1'"], "arch kind"),
    "instructions": Mode(INSTRUCTIONS_ARGUMENTS, "arch status"),
    "instructions of calls": Mode([repr(CALL), *INSTRUCTIONS_ARGUMENTS]),
    "abi_fields": Mode(["", "'dispatch', 13", "'implicitarg', '24', code_object=4"], "struct"),
    "targets": Mode(["", "'H100'"], "vendor"),
    "support": Mode(
        [f"{name!r}, ['sm_90', 'gfx900', 'gfx1201']" for name in SUPPORT_NAMES]
        + ["'llvm.nvvm.shfl.sync.bfly.i32', 'sm_60', ptx='5.0'"],
        "status cause kind",
    ),
    "port": Mode(
        [*map(repr, PORT_NAMES), "'__dp4a', 'gfx942'", "'%clusterid.x'"],
        "vendor fidelity evidence[]",
    ),
    "scan_paths": Mode(
        [
            "['.'], ['sm_75']",
            "Path('amd.ll'), 'gfx1201', llvm=18",
            "'libnvvm.ll', llvm=18",
            "'kernel.cu', strict=True, lang='cuda', macros={'FAST': '1', 'SLOW': None}",
        ],
        "kind status cause",
    ),
    "explain_log": Mode(
        [
            "Path('build.log').read_text()",
            "Path('build.log').read_text(), 'sm_60'",
            "Path('build.log').read_text().splitlines(), ['gfx1201']",
        ],
        "cause",
    ),
    "history": Mode(
        [
            "'llvm.nvvm.f2bf16.rn'",
            "'llvm.nvvm.barrier0'",
            "'llvm.amdgcn.buffer.load'",
            "'llvm.amdgcn.readfirstlane'",
            "'llvm.amdgcn.atomic.inc'",
            "'llvm.dbg.addr'",
        ],
        "upgrade",
    ),
    "availability": Mode(
        [
            "'llvm.amdgcn.sdot4'",
            "'llvm.amdgcn.sudot4', 10",
            "'llvm.nvvm.barrier0'",
            "'llvm.amdgcn.readfirstlane.i32', llvm=18",
            "'llvm.nvvm.shfl.sync.i32'",
        ],
        "status",
    ),
    "export_mapping": Mode(["'python', arch='amdgcn'"]),
    "search_names": Mode(["['sdot8'], 'builtin'"]),
    "annotate_text": Mode(["'s_waitcnt 0xc07f', 'gfx942', lang='gcn'"]),
    "imm": Mode(
        [*(f"{field!r}, {value!r}" for field, value in IMMEDIATES), "'hwreg'", ""], "field"
    ),
    "layout": Mode(
        [f"{MMA!r}, element=(0, 0)", "'v_smfmac_f32_16x16x32_f16', 'gfx942', lane=0"], "matrix"
    ),
    "compare_layouts": Mode([f"{WMMA!r}, {WMMA!r}, 'gfx1201'", f"{MMA!r}, {MMA!r}"], "passage"),
    "compare_targets": Mode(["'gfx90a', 'gfx942'", "'sm_80', 'sm_90a'"], "change kind"),
    "support_repros": Mode(["'llvm.amdgcn.sdot4', ['gfx900', 'gfx942']"], "status"),
    "port_header": Mode(["'portable.cu', 'gfx942'", "['inline.cu']"]),
    "scan_summary": Mode(["'kernel.cu'", "['.'], ['sm_75']"], "kind status"),
    "rewrite_paths": Mode(["['inline.cu', 'kernel.cu'], 'gfx942'"], "statements[].status"),
}

FAILING_CALLS = [
    "map_name('banana')",
    "map_name('')",
    "map_name('llvm.nvvm.barrier0', llvm=22)",
    "map_name('llvm.amdgcn.sdot4', arch='banana')",
    "translate_name('banana', 'llvm')",
    "translate_text('', 'banana')",
    "search('(', regex=True)",
    "special_registers('banana')",
    "registers('banana')",
    "instructions('banana')",
    "abi_fields('dispatch', 'banana')",
    "targets('banana')",
    "support('banana')",
    "port('banana')",
    "scan_paths('missing.cu')",
    "explain_log('', 'banana')",
    "history('banana')",
    "availability('banana')",
    "export_mapping('banana')",
    "search_names(['sdot8'], 'banana')",
    "annotate_text('ret;', 'banana')",
    "imm('dpp', 0x142, 'gfx1100')",
    "layout('banana')",
    "compare_layouts('banana', 'banana')",
    "compare_targets('gfx942', 'banana')",
    "support_repros('banana', 'gfx942')",
    "port_header('missing.cu')",
    "scan_summary('missing.cu')",
    "rewrite_paths('missing.cu')",
]
