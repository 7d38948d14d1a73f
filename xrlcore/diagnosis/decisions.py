"""A stretch of a run as a table, with the cause and the bottleneck of every rejection."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from xrlcore.diagnosis.obstacles.causes import CAUSES, RouteCheck, check_route
from xrlcore.diagnosis.rejections import Rejection, rejections
from xrlcore.errors import unknown, whole_number
from xrlcore.progress import Progress, silent
from xrlcore.sim.records import DECLINED, VERDICTS, WRONG_ROUTE
from xrlcore.sim.replay import Replay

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
    for rejection in rejections(replay, start, count, progress):
        if rejection.decision["verdict"] != DECLINED:
            check, at = _failed_route(rejection), rejection.number - start
            causes[at] = check.cause if check else NO_ROUTE
            links[at] = check.bottleneck_links[0] if check and check.bottlenecks else -1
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


def _failed_route(rejection: Rejection) -> RouteCheck | None:
    """The route that was picked, or the first if none had room. None if the pair lacks it."""
    simulator, decision = rejection.simulator, rejection.decision
    table, pair = simulator.network.table, rejection.ends
    choice = decision["action"] if decision["verdict"] == WRONG_ROUTE else 0
    if choice >= table.size[pair]:
        return None
    route = simulator.network.route(int(table.first[pair] + choice))
    return check_route(simulator, route, rejection.bit_rate)
