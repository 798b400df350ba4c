"""What a release wrote into a user's tree stays usable. The files in format-1/ are never edited."""

import shutil

import pytest

from ptxq import rewrite_paths
from tests.rewrite.building import (
    ADD,
    HERE,
    SWAP,
    contents,
    in_function,
    instructions_of,
    is_within,
    listing_of,
)

STORED = HERE / "format-1"


@pytest.fixture
def tree(tmp_path):
    return shutil.copytree(STORED, tmp_path / "tree")


def test_every_stored_statement_is_known_again(tree):
    before = contents(tree)
    found = rewrite_paths(tree, write=True).statements
    assert [each.status for each in found] == ["exact"] * 7 + ["refused"]
    assert contents(tree) == before


def test_a_new_statement_only_adds_lines(tree):
    source = tree / "stored.cu"
    source.write_text(source.read_text() + in_function(ADD, SWAP))
    rewrite_paths(tree, write=True)
    for name, stored in contents(STORED).items():
        assert is_within(stored.splitlines(), (tree / name).read_bytes().splitlines())
    assert source.read_text().count("ptxq_prmt_b32(") == source.read_text().count("#include") == 1
    lines = (tree / "ptxq_amd.h").read_text().splitlines()
    assert lines.count("#define PTXQ_HAS_add_u32") == lines.count("#define PTXQ_HAS_prmt_b32") == 1


@pytest.mark.needs("llvm")
def test_the_stored_source_builds_with_a_header_that_is_made_anew(tree):
    (tree / "ptxq_amd.h").unlink()
    rewrite_paths(tree, write=True)
    assert (tree / "stored.cu").read_bytes() == (STORED / "stored.cu").read_bytes()
    listing = listing_of(tree / "stored.cu", "gfx942")
    assert "global_store_dword" in instructions_of(listing, "stored")
