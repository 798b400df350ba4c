"""Rewrites sources in a folder, and builds what comes of it."""

import re
import shutil
from pathlib import Path

from ptxq import rewrite_paths
from ptxq.regen.tools.emulator.compiling import freestanding_hip
from ptxq.regen.tools.runner import output_of

HERE = Path(__file__).parent
STRICT = ("-Wall", "-Wextra", "-Werror")
ADD = 'asm("add.u32 %0, %0, %1;" : "+r"(a) : "r"(b));'
SWAP = 'asm("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(a));'


def rewritten(folder, sources, **options):
    """Saves the sources, given by their names, and rewrites the folder in place."""
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return rewrite_paths(folder, write=True, **options)


def rewritten_kernels(folder):
    shutil.copytree(HERE / "kernels", folder, dirs_exist_ok=True)
    return rewrite_paths(folder, write=True)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def is_within(before, after):
    remaining = iter(after)
    return all(each in remaining for each in before)


def hip_command(target, *options):
    headers = [f"-I{HERE / 'include'}", "-include", "hip/hip_runtime.h"]
    return [*freestanding_hip(target), *headers, *options, "-o", "-"]


def listing_of(path, target, *options):
    return output_of([*hip_command(target, *STRICT, *options), path])


def instructions_of(listing, function):
    body = re.search(rf"^{function}:.*?^\.Lfunc_end", listing, re.M | re.S)[0]
    return re.findall(r"(?:^\t|:: )([a-z]\w+)", body, re.M)


def in_function(*statements):
    body = "".join(f"  {each}\n" for each in statements)
    return f"__device__ void f(unsigned &a, unsigned &b, unsigned *p) {{\n{body}}}\n"
