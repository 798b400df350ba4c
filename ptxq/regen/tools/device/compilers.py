"""The Clang commands that compile CUDA and HIP device code with the pinned headers."""

import threading
from functools import cache
from pathlib import Path

from ptxq.regen.tools.gpus import processor_order, wave_sizes
from ptxq.regen.tools.runner import output_of
from ptxq.regen.tools.toolchains import prefix, tool, work_dir


def cuda_command(target: str, *, libdevice: bool = True) -> list[str]:
    """Add the input, the output and the optimisation level."""
    return [
        tool("clang", "clang"), "-xcuda", "--cuda-device-only", f"--cuda-gpu-arch={target}",
        f"--cuda-path={prefix('cuda') / 'targets/x86_64-linux'}", "--cuda-feature=+ptx88",
        # Clang's wrapper includes one of cuRAND's headers, and uses nothing of it.
        f"-I{_kept('curand_mtgp32_kernel.h', b'').parent}", "-Wno-unknown-cuda-version",
        *([] if libdevice else ["-nogpulib"]),
    ]  # fmt: skip


def hip_command(
    target: str, wave: int = 0, *, libraries: bool = True, toolchain: str = "hip"
) -> list[str]:
    """For source that includes <hip/hip_runtime.h>. `libraries` links OCML and OCKL in."""
    wave = wave or wave_sizes(target)[0]
    wrappers = Path(output_of([tool("clang", "clang"), "-print-resource-dir"]).strip()) / "include"
    linked = hip_libraries(target, wave, toolchain) if libraries else []
    return [
        tool("clang", "clang"), "-xhip", "--offload-device-only", f"--offload-arch={target}",
        "--no-gpu-bundle-output", "-mwavefrontsize64" if wave == 64 else "-mno-wavefrontsize64",
        "-nogpulib", "-nogpuinc", "-isystem", str(wrappers / "cuda_wrappers"),
        "-include", "__clang_hip_runtime_wrapper.h", "-D__HIP_PLATFORM_AMD__",
        f"-I{_rocm(toolchain) / 'include'}",
        # Clang 22 dropped this macro, which HIP 6 needs.
        *([f"-D__AMDGCN_WAVEFRONT_SIZE={wave}"] if toolchain != "hip" else []),
        *(word for path in linked for word in link_flags(path)),
    ]  # fmt: skip


def link_flags(library: str) -> list[str]:
    """Has Clang link in what the source uses of a bitcode library."""
    return ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", library]


def hip_libraries(target: str, wave: int, toolchain: str = "hip") -> list[str]:
    libraries = [_rocm(toolchain) / "lib" / name for name in ("ocml.bc", "ockl.bc")]
    return [str(path) for path in (*libraries, library_switches(target, wave))]


def _rocm(toolchain: str) -> Path:
    return prefix(toolchain) / "triton/backends/amd"


@cache
def library_switches(target: str, wave: int) -> Path:
    """The constants that ROCm keeps in its oclc_*.bc files, at hipcc's defaults."""
    _, major, minor, step = processor_order(target)
    switches = {
        "ISA_version": f"i32 {major * 1000 + minor * 100 + int(step or '0', 16)}",
        "ABI_version": "i32 600",
        "wavefrontsize64": f"i8 {int(wave == 64)}",
        "wavefrontsize_log2": f"i32 {wave.bit_length() - 1}",
        "correctly_rounded_sqrt32": "i8 1",
        **dict.fromkeys(["finite_only_opt", "unsafe_math_opt", "daz_opt"], "i8 0"),
    }
    text = 'target triple = "amdgcn-amd-amdhsa"\n' + "".join(
        f"@__oclc_{name} = linkonce_odr hidden addrspace(4) constant {value}\n"
        for name, value in switches.items()
    )
    source = _kept(f"oclc-{target}-{wave}.ll", text.encode())
    bitcode = source.with_suffix(".bc")
    draft = _draft_of(bitcode)
    output_of([tool("llvm", "opt"), source, "-o", draft])
    return draft.replace(bitcode)


def _kept(name: str, content: bytes) -> Path:
    path = work_dir() / "device-compilers" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    draft.write_bytes(content)
    return draft.replace(path)


def _draft_of(path: Path) -> Path:
    """Threads and processes may make the same file at once."""
    return path.with_name(f"{path.name}.{threading.get_native_id()}.draft")
