"""The links that rejections are down to, by their Shapley shares."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from xrlcore.diagnosis.obstacles.shares import link_shares
from xrlcore.diagnosis.rejections import rejections
from xrlcore.progress import Progress
from xrlcore.sim.records import NO_ROOM
from xrlcore.sim.replay import Replay

_STRETCHES = 8  # spread over the run, since a trace's bottlenecks move
_STRETCH_REQUESTS = 4_000
_STRETCH_REJECTIONS = 15


def summed_shares(replay: Replay, requests: int, progress: Progress) -> Counter[int]:
    """Each link's shares of a sample of the rejections among this many requests."""
    network, shares = replay.policy.network, Counter[int]()
    step = max(requests // _STRETCHES, 1)
    for start in range(replay.warm_up, replay.warm_up + requests, step):
        first = replay.find(start, within=step)
        if first is None:
            continue
        met = rejections(replay, first, min(step, _STRETCH_REQUESTS), progress)
        for rejection in islice(met, _STRETCH_REJECTIONS):
            routes, decision = network.candidates(*rejection.ends), rejection.decision
            if decision["verdict"] != NO_ROOM:
                # The policy passed over a route with room, so only the one it wanted can help.
                wanted = decision["action"] if decision["action"] < len(routes) else 0
                routes = [routes[wanted]]
            shares.update(link_shares(rejection.simulator, routes, rejection.bit_rate).by_link)
    return shares
