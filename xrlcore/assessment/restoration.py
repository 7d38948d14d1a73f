"""How many of the lightpaths that a cut drops a policy places again."""

from __future__ import annotations

import numpy as np

from xrlcore.assessment.counting import as_groups
from xrlcore.assessment.trials import Tally
from xrlcore.progress import Progress
from xrlcore.sim.evaluate import advance, warmed_up
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import REQUEST, Array
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import Traffic

MOMENTS = 10


def count_restored(policy: Policy, traffic: Traffic, requests: int, progress: Progress) -> Tally:
    """Cut each link in turn, at moments spread over one stream of `requests`.

    Its group "links" counts the lightpaths dropped as offered, and those not restored as lost.
    """
    simulator = warmed_up(policy, traffic)
    moments, links = min(MOMENTS, requests), len(policy.scenario.topology.links)
    dropped, lost = np.zeros((2, moments, links), dtype=np.int64)
    mistakes = 0
    for moment in range(moments):
        advance(simulator, policy, traffic, requests // (moments + 1) or 1)
        for link in range(links):
            damaged = simulator.copy()
            again = _as_requests(damaged, damaged.cut(link), traffic)
            log = damaged.run(policy, again[None])
            dropped[moment, link], lost[moment, link] = len(again), log.rejected.sum()
            mistakes += int(log.had_room.sum())
            progress((moment + link / links) / moments)
    return Tally(
        offered=dropped.sum(axis=1).tolist(),
        lost=lost.sum(axis=1).tolist(),
        mistakes=mistakes,
        groups={"links": as_groups(dropped, lost)},
    )


def _as_requests(simulator: Simulator, lightpaths: Array, traffic: Traffic) -> Array:
    """Oldest first. An inventory's lightpath that states no bit rate cannot be asked for again."""
    lightpaths = np.sort(lightpaths[lightpaths["bit_rate"] > 0], order="request")
    now = traffic.clock[0]
    requests = np.zeros(len(lightpaths), dtype=REQUEST)
    requests["arrival"], requests["holding"] = now, lightpaths["end"] - now
    requests["src"], requests["dst"] = simulator.network.table.ends(lightpaths["route"])
    requests["bit_rate"] = lightpaths["bit_rate"]
    requests["draw"] = [traffic.spare_draw(at) for at in range(len(requests))]
    return requests
