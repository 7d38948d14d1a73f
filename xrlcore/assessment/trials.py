"""What one simulation of an assessment is asked, and what it answers."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from xrlcore.intervals import Interval, rate_interval
from xrlcore.pipeline.runs import Run
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario


class Condition(NamedTuple):
    """How the network or its traffic differs from the scenario's. By default, not at all."""

    cut: int | None = None  # a link that is down throughout
    surge: int | None = None  # a node whose traffic is doubled
    load_factor: float = 1.0
    upgrades: tuple[int, ...] = ()  # sorted links, each once for every fibre that it gains

    def scenario(self, usual: Scenario) -> Scenario:
        """The cut is not part of it: that happens to a simulator."""
        changes: dict[str, object] = {}
        if self.surge is not None:
            changes["surge"] = (*usual.surge, usual.topology.ids[self.surge])
        if self.load_factor != 1:
            changes["load"] = float(f"{usual.load * self.load_factor:.6g}")
        if self.upgrades:
            links = usual.topology.links
            fibres = {at: links[at].fibres + self.upgrades.count(at) for at in self.upgrades}
            changes["topology"] = usual.topology.with_fibres(fibres)
        return usual.replace(**changes) if changes else usual

    def run(self, usual: Run) -> Run:
        """The run that replays the first stream of a trial in this condition."""
        run, scenario = usual, self.scenario(usual.open_scenario())
        if self.load_factor != 1:
            run = run.overriding(f"load={scenario.load:g}")
        if self.surge is not None:
            run = run.overriding(f"surge={_as_toml(scenario.surge)}")
        if self.upgrades:
            run = run.overriding(fibres_override(scenario))
        if self.cut is not None:
            ends = scenario.topology.link_ids(self.cut)
            run = replace(run, interventions=(Intervention("cut", 0, ends),))
        return run


USUAL = Condition()


def fibres_override(scenario: Scenario) -> str:
    """The `--set` value that gives a network all of this scenario's fibres."""
    topology = scenario.topology
    rows = [
        [*topology.link_ids(at), link.fibres]
        for at, link in enumerate(topology.links)
        if link.fibres > 1
    ]
    return f"fibres={_as_toml(rows)}"


def _as_toml(values: object) -> str:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"))


class Trial(NamedTuple):
    """Trials with the same `requests`, `streams` and `seed` meet the same traffic."""

    kind: Literal["blocking", "breakdown", "restoration", "unfragmented"]
    policy: str
    requests: int  # counted over all streams, after their warm-up
    streams: int
    seed: int
    condition: Condition = USUAL


class Group(NamedTuple):
    """The requests of one node pair, band of bit rates, period or link."""

    key: int
    offered: int
    lost: int
    low: float  # the intervals of all of a breakdown's groups hold together
    high: float
    example: int | None  # its first rejection

    @property
    def interval(self) -> Interval:
        return Interval(self.lost / self.offered, self.low, self.high)


class Tally(BaseModel):
    """A trial's counts, in batches of consecutive requests. Examples are of the first stream."""

    offered: list[int]
    lost: list[int]
    mistakes: int = 0  # rejections while a candidate route had room
    first_rejection: int | None = None
    first_mistake: int | None = None
    groups: dict[str, list[Group]] = {}

    @cached_property
    def blocking(self) -> float:
        return sum(self.lost) / sum(self.offered)

    @property
    def batch_blocking(self) -> Array:
        return np.divide(self.lost, self.offered)

    def interval(self, comparisons: int = 1) -> Interval:
        return rate_interval(self.lost, self.offered, comparisons)

    def group(self, name: str, key: int) -> Group:
        return next(group for group in self.groups[name] if group.key == key)
