"""Trials that a study keeps, so that the assessment of one of its agents opens at once."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from xrlcore.assessment.assessment import assess_whole
from xrlcore.assessment.runner import Runner
from xrlcore.assessment.trials import Condition, Tally, Trial
from xrlcore.errors import InputError
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.table import ASSESS
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.subjects import make_policy, policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.policies.registry import HEURISTICS
from xrlcore.sim.policy import Policy
from xrlcore.sim.traffic import NO_LOAD
from xrlcore.threads import core_count

_TRIALS = TypeAdapter(list[tuple[Trial, Tally]])


def runner_of(run: Run, against: str | None = None) -> Runner:
    """A runner for the run's network and traffic, without its interventions.

    It can try the run's policies, and `against`.
    """
    run = replace(run, interventions=())
    scenario, study = run.open_scenario(), run.open_study()
    if run.trace is None and not scenario.load:
        raise InputError(NO_LOAD)

    def open_policy(name: str, upgrades: tuple[int, ...]) -> Policy:
        return replace(Condition(upgrades=upgrades).run(run), policy=name).open_policy()

    names = filter(None, (run.policy, against, *run.policy_names()))
    kinds = {name: run.kind_of(name) for name in names}
    trace = None if run.trace is None else run.traffic()
    runner = Runner(scenario, kinds, open_policy, run.seed, trace, core_count())
    is_as_studied = study and study.scenario.fingerprint == scenario.fingerprint
    if study and is_as_studied and not trace and not run.objects:
        runner.tallies |= _stored(study)
    return runner


def assess_step(work: Work) -> Output:
    """A study's step: every trial of one agent's assessment, but for those of other agents."""
    agent = policy_of(work)

    @cache
    def open_policy(name: str, upgrades: tuple[int, ...]) -> Policy:
        return agent if name == agent.name else make_policy(name, work.scenario)

    runner = Runner(work.scenario, {agent.name: work.task.kind, **HEURISTICS}, open_policy)
    assess_whole(runner, agent.name, progress=work.report)
    return Output(list(runner.tallies.items()))


def _stored(study: Study) -> dict[Trial, Tally]:
    tallies: dict[Trial, Tally] = {}
    for subject in study.subjects(ASSESS.name):
        if result := study.result(subject, ASSESS.name):
            tallies.update(_TRIALS.validate_json(result[ASSESS.result_file]))
    return tallies
