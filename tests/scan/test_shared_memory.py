"""Constant amounts of shared memory, against each target's limit."""

import re

import pytest

from ptxq.regen.tools.runner import execute, execute_on_file
from ptxq.regen.tools.toolchains import tool


@pytest.fixture
def blamed(scanned):
    """The names that get a warning, each with the targets."""

    def blame(*arguments, **options):
        found = [each for each in scanned(*arguments, **options) if each.kind == "memory"]
        assert all((each.status, each.cause) == ("warning", "shared-memory") for each in found)
        return {each.name: " ".join(each.targets) for each in found}

    return blame


def kernel(body, head=""):
    return f"{head}\n__global__ void k(float *p, int n) {{\n{body}\n}}\n"


@pytest.mark.parametrize(
    ("head", "declaration"),
    [
        ("", "__shared__ float a[12289];"),
        ("", "float __shared__ a[12289];"),
        ("", "static __shared__ __align__(16) volatile unsigned long long a[6145];"),
        ("", "__shared__ float4 a[64][48 + 1] __attribute__((aligned(16)));"),
        ("", "__shared__ __half2 b, a[12288];"),
        ("#define TILE 128\n#define PAD(n) (n + 1)", "__shared__ int a[TILE][PAD(96)];"),
        (
            "constexpr int kTile = 1 << 7;",
            "const size_t m = kTile - 31; __shared__ int a[kTile][m];",
        ),
        ("typedef double real; using T = real;", "__shared__ T a[49160 / sizeof(T)];"),
        (
            "#define BUFFER(name, n) __shared__ float name[n]",
            "BUFFER(a, 12289); a[threadIdx.x] = 0;",
        ),
        ("", "__shared__ n::Pair<int, n::Box<2>> a[49153];"),
        ("template <class T>", "__shared__ T a[49153];"),
    ],
)
def test_an_array_just_past_the_limit(blamed, head, declaration):
    found = blamed("k.cu", kernel(declaration, head), "sm_80", "sm_90a", "gfx942")
    assert found == {"a": "sm_80"}


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("", "__shared__ float a[12288];"),
        ("", "extern __shared__ float a[100000];"),
        ("", "// __shared__ float a[100000];"),
        ("", "if (false) { __shared__ float a[100000]; }"),
        ("", "__shared__ float a[UNKNOWN * 100000];"),
        ("const int N = 100000; template <int N>", "__shared__ float a[N];"),
        ("const int N = 100000;", "constexpr int N = 4; __shared__ float a[N];"),
        ("struct S { static const int N = 100000; };", "__shared__ float a[N];"),
        ("typedef double *T;", "__shared__ T a[10000 / 8];"),
        ("", "#ifdef X\n__shared__ int a[9000];\n#else\n__shared__ int b[9000];\n#endif"),
        ("", "#if __CUDA_ARCH__ >= 900\n__shared__ int a[20000];\n#endif"),
        ("__global__ void other() { __shared__ int b[9000]; }", "__shared__ int a[9000];"),
    ],
)
def test_what_fits_or_is_not_known_gives_no_record(blamed, head, body):
    assert blamed("k.cu", kernel(body, head), "sm_80") == {}


def test_the_variable_that_passes_each_limit_gets_the_blame(blamed, scanned):
    text = kernel("__shared__ int a[9000];\n__shared__ int b[4000];\n__shared__ int c[4000];")
    assert blamed("k.cu", text, "sm_80", "gfx942", "gfx950") == {"b": "sm_80", "c": "gfx942"}
    [found] = scanned("k.cu", text, "sm_80")
    assert "52,000 bytes of static shared memory" in found.note and "49,152" in found.note
    assert "166,912 bytes of dynamic" in found.fix


@pytest.mark.needs("cuda")
def test_the_amounts_are_those_that_nvcc_reports(scanned):
    types = ["char", "short2", "unsigned", "long", "float3", "uchar4", "double2", "size_t", "bool"]
    text = "#define PAD(n) (n + n / 32)\nconstexpr int kRows = 3 << 5;\n" + "".join(
        f'extern "C" __global__ void k{place}(char *p) {{ __shared__ {each} a[kRows][PAD(512)];'
        " p[0] = ((volatile char *)a)[p[1]]; }\n"
        for place, each in enumerate(types)
    )
    done = execute_on_file(text, "k.cu", [tool("cuda", "nvcc"), "-cubin", "-arch=sm_80", "k.cu"])
    by_nvcc = sorted(re.findall(r"'k(\d)' uses too much shared data \((\w+)", done.stderr))
    notes = [each.note for each in scanned("k.cu", text, "sm_80")]
    assert len(by_nvcc) == len(notes) == len(types)
    assert all(f"{int(size, 0):,} bytes" in n for (_, size), n in zip(by_nvcc, notes, strict=True))


def test_a_macro_may_differ_between_targets(blamed):
    head = "#ifdef __HIP_PLATFORM_AMD__\n#define N 16000\n#else\n#define N 13000\n#endif"
    text = kernel("__shared__ int a[N];", head)
    assert blamed("k.cu", text, "sm_80", "gfx942") == {"a": "sm_80"}


def test_a_constant_of_a_header(blamed, tmp_path):
    (tmp_path / "sizes.h").write_text("namespace n { constexpr unsigned kRows = 200; }")
    text = '#include "sizes.h"\nnamespace n {' + kernel("__shared__ int a[kRows][100];") + "}"
    assert blamed("k.hip", text, "gfx942", "gfx950") == {"a": "gfx942"}


def test_opencl(blamed):
    text = "kernel void k(local float *p) { local float a[20000]; local float *q; barrier(1); }"
    assert blamed("k.cl", text, "gfx1100") == {"a": "gfx1100"}


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("k<float, 2><<<dim3(1, 2), 32, 100 * 1024, s>>>(p);", "<<<...>>>"),
        ("k<float> << <n >> 5, 32, 100 << 10 >> > (p);", "<<<...>>>"),
        ("int n = 100 << 10; k << <1, 32, n >> > (p);", "<<<...>>>"),
        ("hipLaunchKernelGGL(k, 1, 32, 25600 * sizeof(float), 0, p);", "hipLaunchKernelGGL"),
        (
            "size_t n = 100 << 10;"
            " cudaFuncSetAttribute(k<1, 2>, cudaFuncAttributeMaxDynamicSharedMemorySize, n);",
            "cudaFuncSetAttribute",
        ),
        ("k<<<1, 32, 99 * 1024>>>(p);", None),
        ("int n = 1 << 20; n = fit(n); k<<<1, 32, n>>>(p);", None),
        ("int n = 1 << 20; shrink(&n); k<<<1, 32, n>>>(p);", None),
        ("if (properties.major >= 9) k<<<1, 32, 200000>>>(p);", None),
        ("cudaFuncSetAttribute(k, cudaFuncAttributeRequiredClusterWidth, 200000);", None),
    ],
)
def test_dynamic_sizes(blamed, body, name):
    found = blamed("k.cu", f"void run(float *p) {{ {body} }}", "sm_80", "sm_86")
    assert found == ({name: "sm_86"} if name else {})


def ptx_module(shared, own):
    return f""".version 8.0\n.target sm_80\n.address_size 64
.shared .align 4 .b8 named[{shared}];
.shared .align 4 .b8 elsewhere[30000];
.extern .shared .b8 dynamic[];
.entry k(.param .u64 p) {{
  .reg .b64 a; .reg .b32 b;
  .shared .v2 .f32 own[{own // 8}];  // elsewhere
  ld.param.u64 a, [p]; ld.volatile.shared.u32 b, [named]; st.u32 [a], b; ret;
}}
.entry other() {{ st.volatile.shared.u32 [elsewhere], 0; ret; }}
"""


@pytest.mark.needs("cuda")
@pytest.mark.parametrize(
    ("shared", "own", "name"), [(40000, 9152, None), (40000, 9160, "own"), (49156, 8, "named")]
)
def test_ptx_as_ptxas_counts_it(blamed, shared, own, name):
    text = ptx_module(shared, own)
    done = execute_on_file(text, "k.ptx", [tool("cuda", "ptxas"), "-arch=sm_80", "k.ptx"])
    assert ("too much shared data" in done.stderr) == bool(name) != done.succeeded
    assert blamed("k.ptx", text) == ({name: "sm_80"} if name else {})


def ir_module(first, second):
    return f"""target triple = "amdgcn-amd-amdhsa"
%pair = type {{ i32, i8 }}
@first = internal addrspace(3) global [{first // 8} x %pair] poison, align 4
@second = internal unnamed_addr addrspace(3) global [{second} x i8] poison
@dynamic = external addrspace(3) global [0 x i8]

define amdgpu_kernel void @both() {{
  store volatile i8 0, ptr addrspace(3) @first
  store volatile i8 1, ptr addrspace(3) @first
  store volatile i8 0, ptr addrspace(3) @second
  ret void
}}

define amdgpu_kernel void @one() {{
  store volatile i8 0, ptr addrspace(3) @second
  ret void
}}
"""


@pytest.mark.needs("llvm")
@pytest.mark.parametrize(
    ("first", "second", "name"),
    [(40000, 25536, None), (40000, 25537, "second"), (65544, 8, "first")],
)
def test_ir_and_amd_assembly_as_llc_counts_them(blamed, first, second, name):
    text = ir_module(first, second)
    done = execute([tool("llvm", "llc"), "-mcpu=gfx942"], text)
    assert ("exceeds limit" in done.stderr) == bool(name)
    assert blamed("k.ll", text, "gfx942", "gfx950") == ({name: "gfx942"} if name else {})
    directive = {".amdhsa_group_segment_fixed_size": "gfx942"}
    assert blamed("k.s", done.stdout) == (directive if name else {})


def test_the_verdict_leaves_out_the_targets_that_are_too_small(ptxq):
    text = kernel("__shared__ int a[15000]; p[0] = threadIdx.x;")
    verdict = ptxq("scan", "-", "--lang", "cuda", "--summary", "--json", stdin=text).records[-1]
    assert {"sm_90a", "gfx942"} <= set(verdict["targets"])
    assert not {"sm_90", "gfx600"} & set(verdict["targets"])
