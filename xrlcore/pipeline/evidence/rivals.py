"""Every policy against the best heuristic that has the same freedom."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sized
from typing import NamedTuple

from xrlcore.intervals import Interval
from xrlcore.pipeline.evidence.blocking import blocking_of, carried_load, difference
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import LOADS, SCORE
from xrlcore.policies.registry import FEWEST_HOPS, FIRST_FIT, FREEDOMS, HEURISTICS


class Standing(NamedTuple):
    """A policy's blocking, or the load that it carries, as a mean over its seeds."""

    policy: str
    freedom: str
    seeds: int
    value: Interval
    rival: Standing | None = None  # None for a heuristic
    difference: Interval | None = None  # from the rival

    @property
    def change(self) -> float | None:
        """The difference as a part of the rival's figure, unless that is 0."""
        if self.rival is None or self.difference is None or not self.rival.value.mean:
            return None
        return self.difference.mean / self.rival.value.mean

    @property
    def is_clear(self) -> bool:
        return self.difference is not None and self.difference.excludes_zero


def standings(measured: Measurements, without: Collection[str] = ()) -> list[Standing]:
    """By blocking: first-fit policies, best first; then those that are free to do more."""
    scores = {name: one for name, one in measured.by_policy(SCORE).items() if name not in without}
    blocking = {name: blocking_of(seeds) for name, seeds in scores.items()}
    best_first = dict(sorted(blocking.items(), key=lambda item: item[1].mean))
    return _ranked(measured, best_first, scores, lambda a, b: difference(scores[a], scores[b]))


def load_standings(measured: Measurements) -> list[Standing]:
    """Like `standings`, by the load carried at 1% blocking. A policy with none is left out."""
    curves = measured.by_policy(LOADS)
    carried = {name: found for name, seeds in curves.items() if (found := carried_load(seeds))}
    best_first = dict(sorted(carried.items(), key=lambda item: -item[1].mean))
    return _ranked(measured, best_first, curves, lambda a, b: _unpaired(carried[a], carried[b]))


def leaders(everyone: list[Standing]) -> list[Standing]:
    """For each freedom, the best policy that has a rival; or else the best there is."""
    groups = ([one for one in everyone if one.freedom == freedom] for freedom in FREEDOMS)
    return [next((one for one in group if one.rival), group[0]) for group in groups if group]


def losers(measured: Measurements, only: str = "") -> list[Standing]:
    """Those that block more than the best heuristic with the same routes and freedom.

    That must be clear for their mean, or for each seed: few seeds leave a mean's interval wide.
    `only` names the one policy to look at.
    """
    scores = measured.by_policy(SCORE)

    def loses(own: Standing, rival: Standing) -> bool:
        seeds, theirs = scores[own.policy], scores[rival.policy]
        each = all(difference([seed], theirs).low > 0 for seed in seeds)
        return each or difference(seeds, theirs).low > 0

    def trails(name: str) -> bool:
        freedom, worst = measured.kind_of(name).freedom, max(seed.blocking for seed in scores[name])
        rivals = (scores.keys() & HEURISTICS.keys()) - {FEWEST_HOPS}
        return any(
            HEURISTICS[n].freedom == freedom and scores[n][0].blocking < worst for n in rivals
        )

    # Most agents are plainly ahead. Intervals would only add the time to import SciPy.
    asked = [name for name in scores if name not in HEURISTICS and only in ("", name)]
    if not (behind := list(filter(trails, asked))):
        return []
    everyone = standings(measured, without=[FEWEST_HOPS])
    return [one for one in everyone if one.policy in behind and one.rival and loses(one, one.rival)]


class RouteListEffect(NamedTuple):
    """What another route list does to blocking, beside what learning does on the usual one."""

    usual: Standing  # ksp-ff
    by_hops: Standing  # the same rule on the routes of fewest hops
    heuristic: Standing  # the best on the usual routes
    agent: Standing | None  # likewise
    routes: str  # what the usual ones are
    learning_is_clear: bool  # the agent differs from that heuristic by more than chance


def route_list_effect(measured: Measurements, policy: str = "") -> RouteListEffect | None:
    """For this agent, or else the best. None if the usual routes are those of fewest hops."""
    scenario, scores = measured.scenario, measured.by_policy(SCORE)
    ranked = {one.policy: one for one in standings(measured) if one.freedom == FIRST_FIT}
    by_hops = ranked.pop(FEWEST_HOPS, None)
    has_same_routes = scenario.route_order == "hops" and not scenario.routes
    if not by_hops or "ksp-ff" not in ranked or has_same_routes:
        return None
    heuristic = next(one for one in ranked.values() if not one.rival)
    agents = [one for one in ranked.values() if measured.kind_of(one.policy).training]
    agent = min(agents, key=lambda one: one.policy != policy, default=None)
    gap = difference(scores[agent.policy], scores[heuristic.policy]) if agent else None
    routes = "listed" if scenario.routes else "shortest"
    is_clear = bool(gap and gap.excludes_zero)
    return RouteListEffect(ranked["ksp-ff"], by_hops, heuristic, agent, routes, is_clear)


def _ranked(
    measured: Measurements,
    best_first: Mapping[str, Interval],
    seeds: Mapping[str, Sized],
    gap: Callable[[str, str], Interval],
) -> list[Standing]:
    ranked = []
    for freedom in FREEDOMS:
        group = [
            Standing(name, freedom, len(seeds[name]), value)
            for name, value in best_first.items()
            if measured.kind_of(name).freedom == freedom
        ]
        rival = next((one for one in group if one.policy in HEURISTICS), None)
        for one in group:
            if rival and one.policy not in HEURISTICS:
                one = one._replace(rival=rival, difference=gap(one.policy, rival.policy))
            ranked.append(one)
    return ranked


def _unpaired(own: Interval, other: Interval) -> Interval:
    """Their difference, as if they had met different traffic, which errs on the wide side."""
    gap = own.mean - other.mean
    below = math.hypot(own.mean - own.low, other.high - other.mean)
    above = math.hypot(own.high - own.mean, other.mean - other.low)
    return Interval(gap, gap - below, gap + above)
