"""For which processors a piece of code is live: surely, possibly, or not at all."""

from typing import NamedTuple

from ptxq.scan.masks import EVERYWHERE, HOST, vendor_mask

_LONGEST_DOUBT = 100


class Liveness(NamedTuple):
    """The processors for which a piece of code is compiled."""

    sure: int = EVERYWHERE
    possible: int = EVERYWHERE  # includes `sure`
    doubt: str = ""  # the condition that keeps the two apart

    def both(self, other: "Liveness") -> "Liveness":
        return self._with(other, self.sure & other.sure, self.possible & other.possible)

    def either(self, other: "Liveness") -> "Liveness":
        return self._with(other, self.sure | other.sure, self.possible | other.possible)

    def negated(self) -> "Liveness":
        return Liveness(~self.possible, ~self.sure, self.doubt)

    @property
    def is_dead(self) -> bool:
        return not self.possible & (vendor_mask(None) | HOST)

    @property
    def is_guarded(self) -> bool:
        """Whether some GPU may not compile it."""
        return bool(~self.sure & vendor_mask(None))

    def _with(self, other: "Liveness", sure: int, possible: int) -> "Liveness":
        undecided = possible & ~sure & (vendor_mask(None) | HOST)
        return Liveness(sure, possible, (other.doubt or self.doubt) if undecided else "")


ALWAYS = Liveness()
NEVER = Liveness(0, 0)


def undecided(doubt: str) -> Liveness:
    return Liveness(0, EVERYWHERE, shortened(doubt))


def shortened(condition: str) -> str:
    text = " ".join(condition[: 20 * _LONGEST_DOUBT].split())
    return text if len(text) <= _LONGEST_DOUBT else text[:_LONGEST_DOUBT] + "..."
