"""A plan: the upgrades that a search finds, put in order and confirmed on fresh traffic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import NamedTuple

from xrlcore.assessment.assessment import Rivals, ranked, rival_trials, usual_trial
from xrlcore.assessment.budget import Budget
from xrlcore.assessment.findings import check_target, meets
from xrlcore.assessment.runner import Runner
from xrlcore.assessment.trials import Condition, Tally, Trial
from xrlcore.assessment.upgrades.costs import FibreCosts
from xrlcore.assessment.upgrades.search import Search, Upgrades
from xrlcore.assessment.upgrades.shortlist import summed_shares
from xrlcore.limits import MAX_FIBRES, MAX_SEED
from xrlcore.progress import Progress, silent
from xrlcore.sim.replay import Replay
from xrlcore.sim.traffic import PoissonTraffic

_SHORT_SECONDS = 0.12
_SHORT_REJECTIONS = 1_500  # that a short simulation sees at the target, if there is time
_LONGER = 6
_MARGIN = 0.97  # after a set has failed on fresh traffic, the search aims this much lower still
_ATTEMPTS = 3
_USUAL_ROUNDS = 25  # of simulation, by which a search is about half done


class Upgrade(NamedTuple):
    link: int
    cost: float
    tally: Tally  # with this fibre and those before it


@dataclass(frozen=True)
class Plan:
    """Its tallies are on traffic that the search never met, unless the traffic is a trace."""

    runner: Runner
    trial: Trial  # the one that measured `before`
    target: float
    costs: FibreCosts
    before: Tally
    upgrades: list[Upgrade]
    floor: Tally | None = None  # with the most fibres everywhere, if even that misses the target

    @property
    def policy(self) -> str:
        return self.trial.policy

    @property
    def after(self) -> Tally:
        return self.upgrades[-1].tally if self.upgrades else self.before

    @property
    def reached(self) -> bool:
        return self.after.blocking <= self.target

    @property
    def condition(self) -> Condition:
        return Condition(upgrades=tuple(sorted(upgrade.link for upgrade in self.upgrades)))


def plan_upgrades(
    runner: Runner,
    policy: str,
    target: float,
    costs: FibreCosts,
    progress: Progress = silent,
    found: Callable[[Upgrades, float], object] = lambda upgrades, blocking: None,
) -> Plan:
    """`found` is told of the best upgrades so far, and roughly of their blocking."""
    target = check_target(target)
    short, long = _trials(runner, policy, target)
    links = runner.scenario.topology.links
    room = {link: MAX_FIBRES - links[link].fibres for link in costs.by_link}
    rounds = count()

    def report() -> Progress:
        """Nobody knows how many rounds a search will take, so the bar slows as it fills."""
        done = next(rounds)
        return lambda fraction: progress(done / (done + _USUAL_ROUNDS))

    def simulate(trial: Trial, sets: Sequence[Upgrades]) -> list[Tally]:
        trials = [trial._replace(condition=Condition(upgrades=one)) for one in sets]
        is_known = all(one in runner.tallies for one in trials)
        return runner.run(trials, silent if is_known else report())

    @cache
    def shares(upgrades: Upgrades) -> dict[int, float]:
        traffic = runner.trace or PoissonTraffic(runner.scenario, runner.seed)
        replay = Replay(runner.open_policy(policy, upgrades), traffic)
        return dict(summed_shares(replay, short.requests // short.streams, report()))

    def confirmed(order: Sequence[int], attempt: int, floor: Tally | None = None) -> Plan:
        seed = runner.seed if runner.trace else (runner.seed + attempt) % (MAX_SEED + 1)
        fresh = long._replace(seed=seed)
        sets = [tuple(sorted(order[:size])) for size in range(len(order) + 1)]
        before, *steps = simulate(fresh, sets)
        upgrades = list(map(Upgrade, order, map(costs.by_link.__getitem__, order), steps))
        return Plan(runner, fresh, target, costs, before, upgrades, floor)

    everything = tuple(link for link in sorted(room) for _ in range(room[link]))
    now, floor = simulate(short, [(), everything])
    if min(now.blocking, floor.blocking) > target:
        return confirmed([], 1, floor)

    search = Search(
        costs,
        room,
        lambda sets: [tally.blocking for tally in simulate(short, sets)],
        lambda sets: [tally.blocking for tally in simulate(long, sets)],
        shares,
        found,
    )
    goal, best = target, Upgrades()
    for attempt in range(1, _ATTEMPTS + 1):
        best = search.cheapest(goal, best)
        plan = confirmed(search.in_order(best), attempt)
        searched = search.long([best])[0]
        if plan.reached or searched > goal:
            break
        goal = _MARGIN * searched * target / plan.after.blocking  # aim lower next time
    return plan


def free_alternatives(runner: Runner, policy: str, progress: Progress = silent) -> Rivals:
    """The other policies at hand, on the network as it is."""
    trials, left_out = rival_trials(runner, usual_trial(runner, [policy]), None)
    return ranked(trials, runner.run(trials, progress), left_out)


def meeting_target(rivals: Rivals, target: float) -> dict[str, Tally]:
    return {name: one for name, one in rivals.tallies.items() if meets([one.interval()], target)}


def _trials(runner: Runner, policy: str, target: float) -> tuple[Trial, Trial]:
    """A short simulation, and a long one. A trace is always simulated whole."""
    trial = usual_trial(runner, [policy])._replace(kind="blocking")
    if runner.trace:
        return trial, trial
    requests = runner.affordable(Budget(_SHORT_SECONDS, round(_SHORT_REJECTIONS / target)), policy)
    return trial._replace(requests=requests), trial._replace(requests=_LONGER * requests)
