"""A stretch of a run as a table, with the cause and the bottleneck of every rejection."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from xrlcore.diagnosis.causes import CAUSES, RouteCheck, check_route
from xrlcore.errors import unknown, whole_number
from xrlcore.progress import Progress, silent
from xrlcore.sim.network import Route
from xrlcore.sim.records import DECLINED, VERDICTS, WRONG_ROUTE
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Log

STRETCH = 20_000
NO_ROUTE = "no_route"
"""The cause when the pair lacks the route in question."""
TABLE_CAUSES = (*CAUSES, NO_ROUTE)


def stretch_around(replay: Replay, number: int) -> range:
    """A run is cut into stretches on either side of the end of its warm-up."""
    start = number - (number - replay.warm_up) % STRETCH
    return range(max(start, 0), min(start + STRETCH, replay.length))


def decision_table(
    replay: Replay, start: int, count: int = STRETCH, progress: Progress = silent
) -> pd.DataFrame:
    """One row a request. Nodes and links are positions, and -1 is none.

    `cause` and `link` describe the route that the policy picked, or the first route when none
    had room.
    """
    start, count = whole_number("start", start), whole_number("count", count)
    log = replay.log(start, start + count, progress)
    requests, decisions = log.requests, log.decisions
    causes, links = np.full(len(requests), "fits", dtype=object), np.full(len(requests), -1)
    for at, check in _failed_routes(replay, log, start):
        causes[at] = check.cause if check else NO_ROUTE
        links[at] = check.bottleneck_links[0] if check and check.bottlenecks else -1
        progress(at / len(requests))
    return pd.DataFrame(
        {
            "request": start + np.arange(len(requests)),
            "src": requests["src"],
            "dst": requests["dst"],
            "bit_rate": requests["bit_rate"],
            "verdict": np.array(VERDICTS)[decisions["verdict"]],
            "action": decisions["action"],
            "cause": causes,
            "link": links,
        }
    )


def search(
    table: pd.DataFrame,
    verdicts: Collection[str] = (),
    causes: Collection[str] = (),
    nodes: Collection[int] = (),
    bit_rates: tuple[float, float] = (0, np.inf),
) -> pd.DataFrame:
    """The rows that pass every filter given. Each of `nodes` must be an end of the request."""
    kept = table["bit_rate"].between(*bit_rates)
    filters = ("verdict", verdicts, VERDICTS), ("cause", causes, TABLE_CAUSES)
    for column, wanted, known in filters:
        names = [wanted] if isinstance(wanted, str) else list(wanted)
        strangers = [name for name in names if name not in known]
        if strangers:
            raise unknown(column, strangers[0], known)
        if names:
            kept &= table[column].isin(names)
    for node in [whole_number("nodes", position) for position in nodes]:
        kept &= (table["src"] == node) | (table["dst"] == node)
    return table[kept]


def _failed_routes(replay: Replay, log: Log, start: int) -> Iterator[tuple[int, RouteCheck | None]]:
    """Run through the log again, and stop at each rejection to look at the spectrum."""
    policy, requests, decisions = replay.policy, log.requests, log.decisions
    failed = np.flatnonzero(log.rejected & (decisions["verdict"] != DECLINED))
    routes: dict[int, Route] = {}
    # Only the replay applies interventions, so take the state from it again after each.
    events = {event.at - start for event in replay.interventions}
    edges = sorted({0, len(requests), *(at for at in events if 0 < at < len(requests))})
    for begin, end in pairwise(edges):
        simulator, done = replay.moment(start + begin).before, begin
        for at in failed[(failed >= begin) & (failed < end)].tolist():
            simulator.run(policy, requests[None, done:at])
            simulator.arrive(requests[at : at + 1])
            done, pair = at, (requests["src"][at], requests["dst"][at])
            choice = decisions["action"][at] if decisions["verdict"][at] == WRONG_ROUTE else 0
            if choice >= policy.network.table.size[pair]:
                yield at, None
                continue
            index = int(policy.network.table.first[pair] + choice)
            if index not in routes:
                routes[index] = policy.network.route(index)
            yield at, check_route(simulator, routes[index], float(requests["bit_rate"][at]))
