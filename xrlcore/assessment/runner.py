"""Running trials on every core, each at most once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from xrlcore.assessment.budget import Budget
from xrlcore.assessment.counting import count_rejections
from xrlcore.assessment.groups import BitRates, Grouping, Pairs, Periods
from xrlcore.assessment.restoration import count_restored
from xrlcore.assessment.trials import USUAL, Condition, Tally, Trial
from xrlcore.assessment.unfragmented import count_unfragmented
from xrlcore.errors import InputError
from xrlcore.policies import speed
from xrlcore.policies.registry import PolicyKind
from xrlcore.progress import Progress
from xrlcore.sim.evaluate import STREAMS
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic, Traffic
from xrlcore.threads import in_threads

_in_python = threading.Lock()  # a user's function need not be safe for threads


@dataclass(eq=False)
class Runner:
    """One network and its traffic, with the policies that can be tried on it."""

    scenario: Scenario
    kinds: Mapping[str, PolicyKind]  # by name
    open_policy: Callable[[str, tuple[int, ...]], Policy]  # by name, and links that are upgraded
    seed: int = 0
    trace: Traffic | None = None
    threads: int = 1
    tallies: dict[Trial, Tally] = field(default_factory=dict)  # all that is known so far

    def is_compiled(self, policy: str) -> bool:
        return self.open_policy(policy, ()).compiled() is not None

    def can_run(self, name: str) -> bool:
        """An agent may be for another network, or need code that the user has not named."""
        try:
            policy = self.open_policy(name, ())
            if not policy.compiled():
                Simulator.for_policy(policy).run(policy, self._traffic(USUAL, self.seed, 1).take(1))
        except InputError:
            return False
        return True

    def microseconds(self, policy: str) -> float:
        listed = self.kinds[policy].microseconds(self.scenario)
        return listed if self.is_compiled(policy) else max(listed, speed.python(self.scenario))

    def affordable(self, budget: Budget, *policies: str) -> int:
        """The requests that the slowest of these policies gets."""
        return budget.spent_on(self.scenario, max(map(self.microseconds, policies)))

    def streams_for(self, *policies: str) -> int:
        """One stream needs one warm-up, but a policy in Python is faster on several at a time."""
        return 1 if self.trace or all(map(self.is_compiled, policies)) else STREAMS

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(len(self.scenario.topology.nodes))

    @cached_property
    def bit_rates(self) -> BitRates:
        if self.trace:
            return BitRates(self._recorded["bit_rate"])
        return BitRates(np.array(self.scenario.bit_rates)[:, 0])

    @cached_property
    def periods(self) -> Periods:
        assert self.trace
        return Periods(self._recorded["arrival"], self.trace.in_seconds)

    def run(self, trials: Iterable[Trial], progress: Progress) -> list[Tally]:
        """Each trial's counts. If `progress` raises, the trials under way stop."""
        trials = list(trials)
        new = [trial for trial in dict.fromkeys(trials) if trial not in self.tallies]
        new.sort(key=self._work, reverse=True)  # so that no core is left alone with a long one

        def perform(trial: Trial, report: Progress) -> None:
            self.tallies[trial] = self._simulate(trial, report)

        in_threads(perform, new, self.threads, progress, list(map(self._work, new)))
        return [self.tallies[trial] for trial in trials]

    @cached_property
    def _recorded(self) -> Array:
        assert self.trace
        return np.asarray(self.trace.copy().take(self.trace.length or 0)[0])

    def _work(self, trial: Trial) -> float:
        return trial.requests * (self.microseconds(trial.policy) if trial.policy else 1)

    def _simulate(self, trial: Trial, progress: Progress) -> Tally:
        traffic = self._traffic(trial.condition, trial.seed, trial.streams)
        if trial.kind == "unfragmented":
            return count_unfragmented(self.scenario, traffic, trial.requests, progress)
        policy = self.open_policy(trial.policy, trial.condition.upgrades)
        with nullcontext() if policy.compiled() else _in_python:
            if trial.kind == "restoration":
                return count_restored(policy, traffic, trial.requests, progress)
            groupings = self._groupings() if trial.kind == "breakdown" else {}
            cut = trial.condition.cut
            return count_rejections(policy, traffic, trial.requests, cut, groupings, progress)

    def _traffic(self, condition: Condition, seed: int, streams: int) -> Traffic:
        if self.trace:
            return self.trace.copy()
        scenario = condition._replace(upgrades=()).scenario(self.scenario)
        return PoissonTraffic(scenario, seed, streams)

    def _groupings(self) -> dict[str, Grouping]:
        over_time = {"periods": self.periods} if self.trace else {}
        return {"pairs": self.pairs, "bit_rates": self.bit_rates, **over_time}
