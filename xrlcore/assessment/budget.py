"""How many requests a trial gets. No clock is read, so answers repeat exactly on any machine."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.sim.scenario import Scenario

_FEWEST_WARM_UPS = 3  # a trial counts at least this many warm-ups' worth of requests


class Budget(NamedTuple):
    """A trial on a network of NSFNET's size ends at whichever of these limits comes first."""

    seconds: float
    requests: int

    def spent_on(self, scenario: Scenario, microseconds: float) -> int:
        """The requests for a policy that takes this long over each."""
        # Larger networks are slower, and have more pairs to tell apart, so they get longer.
        seconds = self.seconds * np.clip(len(scenario.topology.links) / 22, 1, 4)
        affordable = min(1e6 * seconds / microseconds, self.requests)
        return int(float(f"{max(affordable, _FEWEST_WARM_UPS * scenario.warm_up):.2g}"))


USUAL_TRAFFIC = Budget(1.5, 1_000_000)
EACH_CONDITION = Budget(0.2, 150_000)
SLOWEST_RIVAL_SECONDS = 30  # another policy that would take longer is left out
