"""The explanations of a run's policy: the study's if it has them, else computed now."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, overload

from xrlcore.attribution.choices import FAMILIES, SOURCES, TARGETS, Source, Target
from xrlcore.attribution.dataset import run_decisions
from xrlcore.attribution.explanations import Explanations, PolicyExplanations
from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.errors import A_RUN, InputError, check_type, unknown
from xrlcore.pipeline import on_demand
from xrlcore.pipeline.methods import GRID_SEARCH
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.own_shapley import explain_decisions
from xrlcore.pipeline.steps.table import EXPLAIN, FIT, SHAPLEY
from xrlcore.pipeline.study import Result, Study
from xrlcore.pipeline.task import Files, Subject
from xrlcore.policies.registry import PolicyName
from xrlcore.progress import Progress, silent
from xrlcore.sim.policy import Policy

ON_DEMAND = StudySettings(variants=(), rows=45_000, explained_rows=1_000)
"""Small enough to wait for."""
QUICKEST_FAMILY = "lightgbm"
"""Only one family is fitted on demand, by default this one."""
_FIRST_LOOK = 1_800  # explained rows times features: 64 rows at k = 5

_Kept = Path | tuple[tuple[str, bytes], ...]  # a step's files: their folder, or their contents


@overload
def explanations(
    run: Run,
    target: Target | None = None,
    progress: Progress = silent,
    *,
    source: Literal["surrogate"] = "surrogate",
    family: str | None = None,
) -> SurrogateExplanations: ...
@overload
def explanations(
    run: Run,
    target: Target | None = None,
    progress: Progress = silent,
    *,
    source: Source,
    family: str | None = None,
) -> Explanations: ...
def explanations(
    run: Run,
    target: Target | None = None,
    progress: Progress = silent,
    *,
    source: Source = "surrogate",
    family: str | None = None,
) -> Explanations:
    """The stored explanations, or new ones after some seconds.

    The policy's own are of this run's load or trace, and by default of the `action` target.
    A surrogate's are by default of `outcome`. The study's surrogate also serves other loads,
    unless a `family` is asked for.
    """
    check_type("run", run, Run, A_RUN)
    if source not in SOURCES:
        raise unknown("source", source, SOURCES)
    if source == "policy":
        if family is not None:
            raise InputError("Only a surrogate has a 'family'. Leave out 'family' or 'source'.")
        target = target or "action"
        return stored_own(run, target) or _own(run, target, ON_DEMAND.explained_rows, progress)
    target = target or "outcome"
    if found := stored_explanations(run, target, family):
        return found
    files = tuple(on_demand.obtain(EXPLAIN, _explainable(run), _fitting(family), progress).items())
    return _open_surrogate(files, files, target)


def stored_explanations(
    run: Run, target: Target = "outcome", family: str | None = None
) -> SurrogateExplanations | None:
    """A surrogate's explanations, if the study or the cache holds them."""
    explained, fitted = (_in_study(run, step.name, family is None) for step in (EXPLAIN, FIT))
    if explained and fitted and "outcome.xz" in explained:
        found = _open_surrogate(explained.folder, fitted.folder, target)
        if family in (None, found.summary.family):
            return found
    if files := on_demand.cached(EXPLAIN, _explainable(run), _fitting(family)):
        return _open_surrogate(tuple(files.items()), tuple(files.items()), target)
    return None


def stored_own(run: Run, target: Target = "action") -> PolicyExplanations | None:
    """The policy's own Shapley values, if the study or the cache holds them."""
    if run.trace:
        return None
    if (result := _in_study(run, SHAPLEY.name)) and "action.parquet" in result:
        return _open_own(result.folder, target)
    files = on_demand.cached(SHAPLEY, _explainable(run), _explaining(ON_DEMAND.explained_rows))
    return _open_own(tuple(files.items()), target) if files else None


def first_look(run: Run, target: Target, progress: Progress = silent) -> PolicyExplanations:
    """The policy's own values for few rows, to show while the rest are computed."""
    return _own(run, target, max(_FIRST_LOOK // len(run.open_policy().columns), 16), progress)


def of_subject(study: Study, subject: Subject, target: Target) -> Explanations | None:
    """What a study holds, with no policy opened: the own values, or failing those a surrogate's."""
    own, explained, fitted = (study.result(subject, step.name) for step in (SHAPLEY, EXPLAIN, FIT))
    if own and "action.parquet" in own:
        return _open_own(own.folder, target)
    if explained and fitted and "outcome.xz" in explained:
        return _open_surrogate(explained.folder, fitted.folder, target)
    return None


def chosen_family(run: Run, target: Target) -> str:
    """The family that the study chose for the run's policy, or else the quickest."""
    fitted = _in_study(run, FIT.name, at_any_load=True)
    return FIT.read(fitted)[target].chosen if fitted else QUICKEST_FAMILY


def explained_run(run: Run, seed: int, source: Source) -> Run:
    """The run in which an explained row with this traffic seed was collected."""
    trace = run.trace if source == "policy" else None
    return replace(run, seed=seed, trace=trace, interventions=())


def peers(run: Run) -> list[Run]:
    """The runs to show side by side: the study's variants at the seed of the run's policy.

    Any other policy, and a checkpoint, stands alone.
    """
    study, name = run.open_study(), PolicyName.parse(run.policy)
    if study is None or run.policy_object or name.step is not None:
        return [run]
    variants = [
        run.vary(policy=subject.policy_name)
        for subject in study.subjects("train")
        if subject.seed == (name.seed or 0) and run.kind_of(subject.name).reads_features
    ]
    return variants if run in variants else [run]


def _own(run: Run, target: Target, rows: int, progress: Progress) -> PolicyExplanations:
    _check(target)
    policy, settings = _explainable(run), _explaining(rows)
    if run.trace is None:
        files = on_demand.obtain(SHAPLEY, policy, settings, progress)
        return _open_own(tuple(files.items()), target)
    trace = replace(run, interventions=()).replay().traffic
    count = min(trace.length or 0, settings.rows // 5)
    decisions = run_decisions(policy, trace.copy(), run.seed, count)
    summary, files = explain_decisions(policy, decisions, rows, progress, trace)
    return PolicyExplanations(files, summary[target], target, trace)


def _explaining(rows: int) -> StudySettings:
    """Collecting is quick, and only a long stretch holds enough rejections."""
    return ON_DEMAND.replace(rows=150 * rows, explained_rows=rows)


def _fitting(family: str | None) -> StudySettings:
    family = family or QUICKEST_FAMILY
    if family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    search = GRID_SEARCH.model_copy(update={"grids": {family: GRID_SEARCH.grids[family]}})
    return ON_DEMAND.replace(grid_search=search)


def _in_study(run: Run, step: str, at_any_load: bool = False) -> Result | None:
    study = run.open_study()
    # A function may have been edited since the study ran, so its fingerprint decides.
    if study is None or run.policy_object or PolicyName.parse(run.policy).is_function:
        return None
    scenario = run.open_scenario()
    if at_any_load:
        scenario = scenario.replace(load=study.scenario.load)
    if scenario.fingerprint != study.scenario.fingerprint:
        return None
    with suppress(InputError):
        subject, checkpoint = study.locate(run.policy)
        if checkpoint is None:
            return study.result(subject, step)
    return None


def _explainable(run: Run) -> Policy:
    policy = run.open_policy()
    if not policy.uses_features:
        raise InputError(f"{policy.name!r} needs no SHAP values: its costs are its explanation.")
    return policy


def _check(target: Target) -> None:
    if target not in TARGETS:
        raise unknown("target", target, TARGETS)


def _files(kept: _Kept) -> Files:
    return Result(kept) if isinstance(kept, Path) else dict(kept)


@lru_cache(maxsize=16)
def _open_own(kept: _Kept, target: Target) -> PolicyExplanations:
    _check(target)
    files = _files(kept)
    return PolicyExplanations(files, SHAPLEY.read(files)[target], target)


@lru_cache(maxsize=10)
def _open_surrogate(explained: _Kept, fitted: _Kept, target: Target) -> SurrogateExplanations:
    _check(target)
    files, fit = _files(explained), FIT.read(_files(fitted))[target]
    return SurrogateExplanations(files, EXPLAIN.read(files)[target], fit, target)
