"""A policy and its baseline on the same requests: as usual, with links cut, and with more traffic.

An assessment is measured in stages, so that its findings can be shown as they arrive. It does not
depend on the blocking target, which only `findings` applies.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xrlcore.assessment.budget import EACH_CONDITION, SLOWEST_RIVAL_SECONDS, USUAL_TRAFFIC
from xrlcore.assessment.restoration import MOMENTS
from xrlcore.assessment.runner import Runner
from xrlcore.assessment.trials import Condition, Tally, Trial
from xrlcore.errors import InputError, whole_number
from xrlcore.limits import MAX_REQUEST_NUMBER
from xrlcore.policies.registry import first_fit_heuristics
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.traffic import pair_weights

LOAD_FACTORS = (0.8, 1.2)


class Paired(NamedTuple):
    own: Tally
    baseline: Tally


class Rivals(NamedTuple):
    """The other policies at hand, under the usual traffic."""

    tallies: dict[str, Tally]  # least blocking first
    left_out: list[str]  # too slow on this network, or not able to run on it


@dataclass(frozen=True)
class Assessment:
    """A part is None until its stage has run."""

    runner: Runner
    trial: Trial  # the policy's own, under the usual traffic
    baseline: str
    asked: int | None  # the requests that the user asked for
    usual: Paired
    cuts: dict[Condition, Paired] | None = None
    restoration: Paired | None = None
    changes: dict[Condition, Paired] | None = None  # empty on a trace, which has periods instead
    rivals: Rivals | None = None
    unfragmented: Tally | None = None

    @property
    def policy(self) -> str:
        return self.trial.policy

    @property
    def is_finished(self) -> bool:
        return self.rivals is not None

    @property
    def requests_each(self) -> int:
        """The requests to simulate for each cut, and for each change of traffic."""
        affordable = self.runner.affordable(EACH_CONDITION, self.policy, self.baseline)
        if self.runner.trace:  # a trace's traffic is never changed, so its cuts get that time
            return min(self.trial.requests, self.asked or 3 * affordable)
        if self.asked:
            return max(self.asked * EACH_CONDITION.requests // USUAL_TRAFFIC.requests, 1)
        return affordable


def begin(
    runner: Runner,
    policy: str,
    against: str | None = None,
    requests: int | None = None,
    progress: Progress = silent,
) -> Assessment:
    """The usual traffic. Unless named, the baseline is the best other first-fit heuristic."""
    if against == policy:
        raise InputError(f"{policy!r} cannot be its own baseline. Name another policy.")
    baselines = [against] if against else [n for n in first_fit_heuristics() if n != policy]
    if requests is not None:
        requests = whole_number("requests", requests, 1, MAX_REQUEST_NUMBER)
    trial = usual_trial(runner, [policy, *baselines], requests)
    own, *others = runner.run([trial, *(trial._replace(policy=n) for n in baselines)], progress)
    best = int(np.argmin([tally.blocking for tally in others]))
    return Assessment(runner, trial, baselines[best], requests, Paired(own, others[best]))


def usual_trial(runner: Runner, policies: Sequence[str], requests: int | None = None) -> Trial:
    """The first policy under the usual traffic, for as many requests as the slowest can afford."""
    if runner.trace and runner.trace.length:
        requests = min(requests or runner.trace.length, runner.trace.length)
    requests = requests or runner.affordable(USUAL_TRAFFIC, *policies)
    return Trial("breakdown", policies[0], requests, runner.streams_for(*policies), runner.seed)


def try_cuts(assessment: Assessment, progress: Progress) -> Assessment:
    scenario, requests = assessment.runner.scenario, assessment.requests_each
    cuts = [Condition(cut=link) for link in range(len(scenario.topology.links))]
    if not assessment.runner.trace:  # restoration is tried at moments about a warm-up apart
        requests = min(requests, MOMENTS * scenario.warm_up)
    restoration = assessment.trial._replace(kind="restoration", requests=requests, streams=1)
    restored, *rest = _paired(assessment, [restoration, *_trials(assessment, cuts)], progress)
    return replace(assessment, cuts=dict(zip(cuts, rest, strict=True)), restoration=restored)


def try_changes(assessment: Assessment, progress: Progress) -> Assessment:
    if assessment.runner.trace:
        return replace(assessment, changes={})
    weights = pair_weights(assessment.runner.scenario)
    nodes = np.flatnonzero(weights.any(axis=0) | weights.any(axis=1)).tolist()
    changes = [Condition(load_factor=factor) for factor in LOAD_FACTORS]
    changes += [Condition(surge=node) for node in nodes]
    tallies = _paired(assessment, _trials(assessment, changes), progress)
    return replace(assessment, changes=dict(zip(changes, tallies, strict=True)))


def try_rivals(assessment: Assessment, progress: Progress) -> Assessment:
    runner = assessment.runner
    trials, left_out = rival_trials(runner, assessment.trial, assessment.asked)
    unfragmented = assessment.trial._replace(kind="unfragmented", policy="", streams=1)
    *tallies, estimate = runner.run([*trials, unfragmented], progress)
    return replace(assessment, rivals=ranked(trials, tallies, left_out), unfragmented=estimate)


FIRST_STAGE = "Simulating the usual traffic"
STAGES: dict[str, Callable[[Assessment, Progress], Assessment]] = {
    "Cutting each link in turn": try_cuts,
    "Changing the traffic": try_changes,
    "Trying the other policies": try_rivals,
}
"""The stages that follow `begin`, each by what a progress bar calls it."""


def assess_whole(
    runner: Runner,
    policy: str,
    against: str | None = None,
    requests: int | None = None,
    progress: Progress = silent,
) -> Assessment:
    steps = 1 + len(STAGES)
    assessment = begin(runner, policy, against, requests, part(progress, 0, steps))
    for index, stage in enumerate(STAGES.values(), 1):
        assessment = stage(assessment, part(progress, index, steps))
    return assessment


def rival_trials(runner: Runner, own: Trial, asked: int | None) -> tuple[list[Trial], list[str]]:
    """A trial for each other policy, and the policies that are left out."""
    trials, left_out = [], []
    for name, kind in runner.kinds.items():
        if name == own.policy:
            continue
        fewest = own.requests if runner.trace else 4 * runner.scenario.warm_up
        is_slow = fewest * kind.microseconds(runner.scenario) > 1e6 * SLOWEST_RIVAL_SECONDS
        if own._replace(policy=name) in runner.tallies:  # it was tried as the baseline
            trials.append(own._replace(policy=name))
        elif is_slow or not runner.can_run(name):
            left_out.append(name)
        else:
            trial = usual_trial(runner, [name], own.requests if runner.trace else None)
            trials.append(trial._replace(requests=min(trial.requests, asked or trial.requests)))
    return trials, left_out


def ranked(trials: Sequence[Trial], tallies: Sequence[Tally], left_out: list[str]) -> Rivals:
    named = zip((trial.policy for trial in trials), tallies, strict=True)
    return Rivals(dict(sorted(named, key=lambda item: item[1].blocking)), left_out)


def _trials(assessment: Assessment, conditions: Sequence[Condition]) -> list[Trial]:
    trial = assessment.trial._replace(kind="blocking", requests=assessment.requests_each)
    return [trial._replace(condition=condition) for condition in conditions]


def _paired(assessment: Assessment, own: Sequence[Trial], progress: Progress) -> list[Paired]:
    others = [trial._replace(policy=assessment.baseline) for trial in own]
    tallies = assessment.runner.run([*own, *others], progress)
    return list(map(Paired, tallies[: len(own)], tallies[len(own) :]))
