"""What the counting of IR may be told of the answers, to spare it work."""

from collections.abc import Callable
from typing import NamedTuple

from ptxq.scan.sites import Site


class CountingHints(NamedTuple):
    """With the defaults, the counts are exactly those of `read_uses`."""

    # Branches are not followed in a function where this holds for no use.
    depends_on_target: Callable[[Site], bool] = lambda site: True
    # Whether it is no failure or warning, under any guard or none. Once such a use has been counted
    # both with a guard and without, more of it cannot change what the report says of its name.
    is_harmless: Callable[[Site], bool] = lambda site: False
    # Gets the sites that are counted first, while the workers read the rest.
    prefetch: Callable[[Site], None] = lambda site: None


NO_HINTS = CountingHints()
