"""Which links keep a policy's requests out: the link shares of many rejections."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.budget import affordable_requests
from xrlcore.diagnosis.obstacles.shares import ShareTable, share_table
from xrlcore.errors import InputError
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent
from xrlcore.sim.records import DECLINED, NO_ROOM, VERDICTS, WRONG_ROUTE, Array
from xrlcore.sim.traffic import NO_LOAD

REJECTIONS = 400
_MOST_REQUESTS = 400_000  # that are looked through for that many
_STRETCH = 10_000  # requests at a time
_GLANCE = 3_000  # requests


class LinkSummary(NamedTuple):
    table: ShareTable
    links: list[str]  # the labels of the table's columns
    seed: int
    requests: int  # that the table's rejections are among
    no_room: int  # rejections; one that would never fit has no row in the table
    had_room: int

    @property
    def mean_shares(self) -> Array:
        return np.asarray(self.table.shares.mean(axis=0))


def link_summary(run: Run, most: int = REJECTIONS, progress: Progress = silent) -> LinkSummary:
    """The link shares of the run's first `most` rejections after its warm-up."""
    replay = run.replay()
    if replay.traffic.length == 0:
        raise InputError(NO_LOAD)
    budget = min(_MOST_REQUESTS, affordable_requests(replay.policy) // 4) * most // REJECTIONS
    first = replay.traffic.warm_up
    last = min(first + max(budget, _GLANCE), replay.length)
    tables, counts = [], np.zeros(len(VERDICTS), dtype=int)
    for start in range(first, last, _STRETCH):
        verdicts = replay.log(start, min(start + _STRETCH, last)).decisions["verdict"]
        no_room = counts[NO_ROOM] + np.cumsum(verdicts == NO_ROOM)
        verdicts = verdicts[: np.searchsorted(no_room, most) + 1]
        progress(max(counts[NO_ROOM] / most, counts.sum() / (last - first)))
        tables.append(share_table(replay, start, len(verdicts)))
        counts += np.bincount(verdicts, minlength=len(VERDICTS))
        if counts[NO_ROOM] == most:
            break
    table = ShareTable(*map(np.concatenate, zip(*tables, strict=True)))
    labels = replay.policy.network.topology.link_labels
    had_room = int(counts[WRONG_ROUTE] + counts[DECLINED])
    return LinkSummary(table, labels, run.seed, int(counts.sum()), int(counts[NO_ROOM]), had_room)


def sample_sizes(run: Run) -> tuple[int, ...]:
    """How many rejections each pass takes. A slow policy gets a small pass first, to show."""
    policy = run.open_policy()
    is_quick = policy.uses_features and policy.compiled() is not None
    return (REJECTIONS,) if is_quick else (REJECTIONS // 8, REJECTIONS)


def mostly_had_room(run: Run) -> bool:
    """Whether the policy's choices, and not the links, are behind most of its rejections."""
    replay = run.replay()
    start = replay.traffic.warm_up
    log = replay.log(start, start + _GLANCE)
    return bool(2 * log.had_room.sum() > log.rejected.sum())
