"""Speed and memory of `ptxq scan` on input that does not repeat, as ratios in one run.

`python -m tests.benchmarks.scanning [PART…]` needs ripgrep, and the toolchains llvm, clang, cuda
and hip, which supply the input. The limits are on wall time, which needs an idle machine; the
ratio of CPU times is shown beside it.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from ptxq.regen.tools.toolchains import prefix, tool
from tests.benchmarks import kernels
from tests.benchmarks.large_module import grown

MEGABYTE = 1 << 20
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
}
SCAN = [sys.executable, "-m", "ptxq", "scan"]
RIPGREP = ["rg", "-o", r"@llvm\.[\w.]+"]


def usage(command):
    """Wall seconds, CPU seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    # ripgrep stops at the first match where it sees that its output is /dev/null.
    with tempfile.TemporaryFile() as sink:
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=sink, stderr=sink)
        _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), command
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def compared(subject, baseline, rounds):
    """The median ratios of wall time and of CPU time, from runs back to back."""
    pairs = [(usage(subject), usage(baseline)) for _ in range(rounds)]
    return [statistics.median(a[place] / b[place] for a, b in pairs) for place in range(2)]


def disassembled(toolchain, library):
    return subprocess.check_output(
        [tool("llvm", "llvm-dis"), prefix(toolchain) / library, "-o", "-"]
    )


def large_ir(module, scratch):
    text = module()
    large = grown(scratch / "large.ll", text, 200 * MEGABYTE)
    small = grown(scratch / "small.ll", text, 20 * MEGABYTE)
    least_memory, memory = usage([*SCAN, small])[2], usage([*SCAN, large])[2]
    yield "200 MB, x rg", *compared([*SCAN, large], [*RIPGREP, large], 7), 6
    yield "200 MB, peak MB", memory, None, 150
    yield "200 MB, x the memory of 20 MB", memory / least_memory, None, 1.1


def many_names(scratch):
    """1,000 kernels that differ in one way, against 1,000 that do not."""
    for label, ending, target, different, same, limit in kernels.contrasts():
        paths = scratch / f"different.{ending}", scratch / f"same.{ending}"
        for path, text in zip(paths, (different, same), strict=True):
            path.write_text(text)
        for options in [], ["--target", target]:
            commands = ([*SCAN, path, *options] for path in paths)
            yield " ".join([label, *options]), *compared(*commands, 5), limit


PARTS = {
    "libdevice": partial(large_ir, partial(disassembled, "cuda", "nvvm/libdevice/libdevice.10.bc")),
    "ockl": partial(large_ir, partial(disassembled, "hip", "triton/backends/amd/lib/ockl.bc")),
    "kernels": partial(large_ir, kernels.compiled),
    "names": many_names,
}


def main():
    if not shutil.which("rg"):
        sys.exit("install ripgrep first")
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            for label, value, cpu, limit in PARTS[part](Path(scratch)):
                is_missed = limit is not None and value > limit
                missed += is_missed
                beside = f"(CPU {cpu:.2f})" if cpu else ""
                verdict = "MISSED" if is_missed else ""
                line = f"{part + ': ' + label:56} {value:6.2f} {beside:12} limit {limit} {verdict}"
                print(line, flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
