"""Nothing of the user's is lost: bytes, modes, earlier runs, and the header."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from ptxq import PtxqError, rewrite_paths
from tests.rewrite.building import ADD, HERE, SWAP, contents, in_function, is_within, rewritten

SOURCE = f"// Größe\n#include <cstdint>\n{in_function(ADD + '  // é')}"
SAVED = {
    "plain": SOURCE.encode(),
    "crlf": SOURCE.replace("\n", "\r\n").encode(),
    "cr": SOURCE.replace("\n", "\r").encode(),
    "mixed": SOURCE.replace("\n", "\r\n", 2).encode(),
    "bom": SOURCE.partition("\n")[2].encode("utf-8-sig"),
    "latin-1": SOURCE.encode("latin-1"),
    "utf-16": SOURCE.replace("\n", "\r\n").encode("utf-16"),
    "one line": f"__device__ void f(unsigned &a, unsigned b) {{ {ADD} }}".encode(),
    "last splice": f"#define F(a, b) {ADD} \\\n".encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_keeps_its_bytes_however_it_was_saved(tmp_path, name):
    [statement] = rewritten(tmp_path, {"k.cu": SAVED[name]}).statements
    after = (tmp_path / "k.cu").read_bytes()
    assert statement.status != "refused" and is_within(SAVED[name], after)
    assert after[:2] == SAVED[name][:2] or after.startswith(b"#ifdef")
    text = after.decode("utf-16" if name == "utf-16" else "latin-1")
    assert "ptxq_add_u32(" in text and "ptxq_amd.h" in text
    if name in ("crlf", "utf-16"):
        assert text.count("\n") == text.count("\r\n")
    assert ("\n" in text) == (name != "cr")
    assert rewrite_paths(tmp_path).diff == b""


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]], ids=" ".join)
def test_the_diff_does_what_write_does(tmp_path, monkeypatch, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")
    for copy in "patched", "written":
        shutil.copytree(HERE / "kernels", tmp_path / copy / "src")
        for name, data in {**SAVED, 'odd "näme"\t': SAVED["plain"]}.items():
            (tmp_path / copy / f"{name}.cu").write_bytes(data)
    monkeypatch.chdir(tmp_path / "patched")
    subprocess.run(tool, input=rewrite_paths(".").diff, check=True, capture_output=True)
    rewrite_paths(tmp_path / "written", write=True)
    assert contents(tmp_path / "patched") == contents(tmp_path / "written")


def test_a_second_run_says_the_same_and_changes_nothing(tmp_path):
    shutil.copytree(HERE / "kernels", tmp_path, dirs_exist_ok=True)
    refused = in_function('asm volatile("wgmma.fence.sync.aligned;");')
    first, second = rewritten(tmp_path, {"w.cu": refused}), rewrite_paths(tmp_path, write=True)
    assert (second.diff, second.changed) == (b"", ())
    assert [each[3:] for each in first.statements] == [each[3:] for each in second.statements]


def test_a_deleted_header_is_made_again(tmp_path):
    shutil.copytree(HERE / "kernels", tmp_path, dirs_exist_ok=True)
    rewrite_paths(tmp_path, write=True)
    before = contents(tmp_path)
    (tmp_path / "ptxq_amd.h").unlink()
    rewrite_paths(tmp_path, write=True)
    assert contents(tmp_path) == before


def test_a_later_run_adds_to_the_header_and_keeps_edits(tmp_path):
    (tmp_path / ".git").mkdir()
    rewritten(tmp_path, {"a.cu": in_function(ADD)})
    header = tmp_path / "ptxq_amd.h"
    assert "prmt" not in header.read_text()
    header.write_text(edited := header.read_text().replace("return ", "return 0 + "))
    rewritten(tmp_path / "more", {"b.cu": in_function(ADD, SWAP)})
    assert is_within(edited.splitlines(), header.read_text().splitlines())
    assert header.read_text().count("unsigned ptxq_add_u32(") == 1
    assert "ptxq_prmt_b32(" in header.read_text()
    assert '#include "../ptxq_amd.h"' in (tmp_path / "more/b.cu").read_text()
    assert "keeps its own ptxq_add_u32" in rewrite_paths(tmp_path).left_to_do[0]


def test_a_deleted_helper_returns_before_its_callers(tmp_path):
    rewritten(tmp_path, {"a.cu": in_function(SWAP)})
    header = tmp_path / "ptxq_amd.h"
    whole = header.read_text()
    start, end = (whole.index(f"#ifndef PTXQ_HAS_{name}") for name in ("pick_bytes", "prmt"))
    header.write_text(whole[:start] + whole[end:])
    rewrite_paths(tmp_path, write=True)
    assert header.read_text() == whole


@pytest.mark.parametrize(
    ("header", "cause"),
    [("int mine;\n", "in the way"), ("// `ptxq rewrite`, in format 2\n#if 1\n#endif\n", "later")],
)
def test_another_header_is_never_touched(tmp_path, header, cause):
    sources = {"ptxq_amd.h": header, "a.cu": in_function(ADD)}
    with pytest.raises(PtxqError, match=cause):
        rewritten(tmp_path, sources)
    assert contents(tmp_path) == {Path(name): text.encode() for name, text in sources.items()}


def test_other_names_of_a_file_are_told_where_they_would_not_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "src/ops", "src/near", "view":
        Path(folder).mkdir(parents=True)
    Path("src/ops/k.cuh").write_text(in_function(ADD))
    Path("src/near/k.cuh").symlink_to("../ops/k.cuh")
    Path("view/k.cuh").symlink_to("../src/ops/k.cuh")
    Path("twin.txt").hardlink_to("src/ops/k.cuh")
    assert list(rewrite_paths(".", write=True).left_to_do) == [
        "view/k.cuh is a link: a build through it needs -I src/ops to find the header",
        "src/ops/k.cuh: its other hard links keep the old text",
    ]


def test_modes_and_links_stay(tmp_path):
    (tmp_path / "real.cu").write_text(in_function(ADD))
    (tmp_path / "real.cu").chmod(0o754)
    (tmp_path / "link.cu").symlink_to("real.cu")
    rewrite_paths(tmp_path / "link.cu", write=True)
    assert (tmp_path / "link.cu").is_symlink() and "ptxq_add" in (tmp_path / "real.cu").read_text()
    assert (tmp_path / "real.cu").stat().st_mode & 0o777 == 0o754
    (tmp_path / "usual").touch()
    assert (tmp_path / "ptxq_amd.h").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize(("call", "whole"), [("fsync", 0), ("replace", 2)])
def test_a_failure_half_way_leaves_whole_files(tmp_path, monkeypatch, call, whole):
    real, calls = getattr(os, call), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(28, "No space left on device")
        real(*arguments)

    sources = dict.fromkeys(["a.cu", "b.cu"], in_function(ADD))
    with monkeypatch.context() as patched, pytest.raises(PtxqError, match=r"b\.cu: No space"):
        patched.setattr(os, call, failing)
        rewritten(tmp_path, sources)
    assert sum(b"ptxq" in each for each in contents(tmp_path).values()) == whole
    assert (tmp_path / "b.cu").read_text() == sources["b.cu"]
    rewrite_paths(tmp_path, write=True)
    assert sorted(os.listdir(tmp_path)) == ["a.cu", "b.cu", "ptxq_amd.h"]
    assert (tmp_path / "a.cu").read_text() == (tmp_path / "b.cu").read_text()


def test_a_file_that_is_included_inside_braces_gets_the_header_from_outside(tmp_path):
    outer = 'namespace n {\n#include "inner.inc"\n}\n'
    rewritten(tmp_path, {"outer.cu": outer, "inner.inc": in_function(ADD), "other.cu": "int x;\n"})
    text = (tmp_path / "outer.cu").read_text()
    assert text.index("ptxq_amd.h") < text.index("namespace")
    assert (tmp_path / "other.cu").read_text() == "int x;\n"


@pytest.mark.parametrize(
    "opening",
    ["// Licence\n\n", "/* a\n b */\n#pragma once\n", "#ifndef K_H\n#define K_H\n", ""],
)
def test_the_include_follows_the_licence_and_the_guard(tmp_path, opening):
    closing = "#endif\n" * ("ifndef" in opening)
    rewritten(tmp_path, {"k.cuh": f"{opening}// About f.\n{in_function(ADD)}{closing}"})
    assert (tmp_path / "k.cuh").read_text().startswith(f"{opening}#ifdef __HIP__")


def test_damaged_sources_keep_their_lines_and_settle(tmp_path):
    seeded, whole = random.Random(14), (HERE / "kernels/shapes.cu").read_text()
    for number in range(12):
        text = whole
        for _ in range(15):
            place = seeded.randrange(len(text))
            text = text[:place] + seeded.choice(["", *'(){}"#;\n']) + text[place + 2 :]
        rewritten(tmp_path / str(number), {"k.cu": text})
        after = (tmp_path / str(number) / "k.cu").read_text()
        assert after != text and is_within(text.splitlines(), after.splitlines())
        assert rewrite_paths(tmp_path / str(number)).diff == b""
