"""Did the policy have a choice when it placed the lightpaths that are now in the way?"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.obstacles.blockers import Miss
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.replay import Moment, Replay
from xrlcore.sim.route import Route


class Placement(NamedTuple):
    """A lightpath's candidates, counted from 0, when the policy placed it."""

    with_room: tuple[int, ...]  # the one taken included
    clear: tuple[int, ...]  # those of them that share no spectrum with the route now blocked

    @property
    def had_choice(self) -> bool:
        return len(self.with_room) > 1


def lost_by_decision(moment: Moment) -> bool:
    """A route had room, so this decision could have carried the request."""
    return moment.verdict in ("wrong_route", "declined")


def placements(
    diagnosis: Diagnosis, miss: Miss, progress: Progress = silent
) -> list[Placement | None]:
    """For each lightpath in the way; None if it was not the policy that put it there."""
    blocked, count = diagnosis.checks[miss.choice].route, len(miss.blockers)
    return [
        _placement(diagnosis.replay, lightpath, blocked, part(progress, at, count))
        for at, lightpath in enumerate(miss.blockers)
    ]


def _placement(
    replay: Replay, lightpath: Lightpath, blocked: Route, progress: Progress
) -> Placement | None:
    if lightpath.in_inventory:
        return None
    then = replay.moment(lightpath.request, progress)
    if then.by_hand or (then.route, then.slot) != (lightpath.route, lightpath.slot):
        return None
    with_room = tuple(np.flatnonzero(then.mask[:-1]).tolist())
    clear = tuple(x for x in with_room if set(then.routes[x].grids).isdisjoint(blocked.grids))
    return Placement(with_room, clear)
