"""Sets of processors as bit masks, so that a guard is evaluated for all of them at once."""

from collections.abc import Iterable
from functools import cache
from itertools import repeat

from ptxq.lookup.targets.processors import Processor, processors

# The host's pass over a CUDA or HIP file. Code that not even the host reads is dead.
HOST = 1
EVERYWHERE = -1


@cache
def bits() -> dict[str, int]:
    return {each.name: HOST << place for place, each in enumerate(processors(), 1)}


def mask_of(names: Iterable[str]) -> int:
    return sum(map(bits().get, set(names), repeat(0)))


@cache
def vendor_mask(arch: str | None) -> int:
    """The processors of one architecture, or of both."""
    return mask_of(each.name for each in processors(arch))


def first_member(mask: int) -> Processor:
    return processors()[(mask & -mask).bit_length() - 2]


def members(mask: int) -> list[Processor]:
    return [each for each, bit in zip(processors(), bits().values(), strict=True) if bit & mask]
