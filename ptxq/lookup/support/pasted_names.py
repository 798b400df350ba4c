"""The names that a pasted text asks about."""

import re

from ptxq.errors import NotFoundError, OutOfScopeError
from ptxq.index import rows
from ptxq.lookup.hardware.sregs import register_among
from ptxq.lookup.isa.lines import line_of
from ptxq.lookup.isa.ptx_forms import family_of, mnemonics
from ptxq.lookup.operands.pasted import statements_in
from ptxq.lookup.support.assembled import assembled
from ptxq.syntax.pasted import checked


def names_meant(text: str) -> list[str]:
    """Several for a glob, a family such as `wgmma`, inline assembly or nested calls."""
    if is_glob(text):
        return expand_glob(text)
    return [name for each in statements_in(checked(text)) for name in _names_of_line(each)]


def register_read_by(text: str) -> str | None:
    """A line that reads a special register needs what the register needs, and goes by its name."""
    line = line_of(text)
    register = register_among(line.symbols) if line else None
    return register if register and assembled(line) else None


def _names_of_line(text: str) -> list[str]:
    if not (line := line_of(text)):
        return [text]
    # WARP_SZ is a constant, which any instruction takes.
    if register := register_among(each for each in line.other_symbols if each.startswith("%")):
        raise OutOfScopeError(text, f"only mov, and cvt between integers, can read {register}")
    if line.has_operands:
        return [text]
    family = family_of(line.opcode)
    return family if family and line.opcode not in mnemonics() else [text]


def is_glob(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.%:*?\[\]!^-]+", text.strip()) and re.search(r"[*?\[]", text))


def expand_glob(pattern: str) -> list[str]:
    """The probed names that match, or else the other GPU names that do."""
    glob = checked(pattern).replace("[!", "[^")
    found = rows(
        "SELECT name FROM support_name WHERE name GLOB ?1 OR name GLOB 'llvm.' || ?1", glob
    ) or rows(
        "SELECT n.name FROM names n JOIN entries e ON id = entry WHERE n.name GLOB ?"
        " AND n.kind != '' AND link != 'ir' AND (link != 'step' OR n.kind IN ('ptx', 'gcn'))"
        " AND coalesce(n.arch, e.arch) IN ('nvvm', 'amdgcn')",
        glob,
    )
    if not found:
        raise NotFoundError(pattern, "no GPU name matches this pattern")
    return sorted({name for (name,) in found})
