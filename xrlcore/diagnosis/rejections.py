"""The network as it stood at each rejection of a stretch of a run."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xrlcore.progress import Progress, silent
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Simulator


class Rejection(NamedTuple):
    number: int
    simulator: Simulator  # just before the decision; it moves on with the next rejection
    request: Array  # a REQUEST record
    decision: Array  # a DECISION record

    @property
    def ends(self) -> tuple[int, int]:
        return int(self.request["src"]), int(self.request["dst"])

    @property
    def bit_rate(self) -> float:
        return float(self.request["bit_rate"])


def rejections(
    replay: Replay, start: int, count: int, progress: Progress = silent
) -> Iterator[Rejection]:
    """Run through the stretch once, and stop at each. This is much faster than a `Moment` each."""
    log = replay.log(start, start + count, progress)
    requests, rejected = log.requests, np.flatnonzero(log.rejected)
    # Only the replay applies interventions, so take the state from it again after each.
    events = {event.at - start for event in replay.interventions}
    edges = sorted({0, len(requests), *(at for at in events if 0 < at < len(requests))})
    for begin, end in pairwise(edges):
        moment = replay.moment(start + begin)
        if not moment.accepted:
            yield Rejection(moment.number, moment.before, requests[begin], log.decisions[begin])
        simulator, done = moment.after, begin + 1
        for at in rejected[(rejected >= done) & (rejected < end)].tolist():
            simulator.run(replay.policy, requests[None, done:at])
            simulator.arrive(requests[at : at + 1])
            done = at
            yield Rejection(start + at, simulator, requests[at], log.decisions[at])
            progress(at / len(requests))
