"""The explanations of a run's policy: the study's if it has them, else computed now."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from xrlcore.attribution.choices import Target
from xrlcore.attribution.explanations import Explanations
from xrlcore.errors import InputError
from xrlcore.pipeline import on_demand
from xrlcore.pipeline.methods import GRID_SEARCH
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.table import EXPLAIN
from xrlcore.pipeline.study import Result
from xrlcore.policies.registry import PolicyName
from xrlcore.progress import Progress, silent
from xrlcore.sim.policy import Policy

# Small enough to wait for: one family, and a quarter of a study's rows.
_ONE_FAMILY = GRID_SEARCH.model_copy(update={"grids": {"lightgbm": GRID_SEARCH.grids["lightgbm"]}})
ON_DEMAND = StudySettings(variants=(), rows=45_000, explained_rows=1_000, grid_search=_ONE_FAMILY)


def stored_explanations(run: Run, target: Target = "outcome") -> Explanations | None:
    """What can be had without fitting. A study's surrogate also serves other loads and seeds."""
    if found := _in_study(run):
        return _open(*found, target)
    files = on_demand.cached(EXPLAIN, _explainable(run), ON_DEMAND)
    return _of_files(tuple(files.items()), target) if files else None


def explanations(run: Run, target: Target = "outcome", progress: Progress = silent) -> Explanations:
    """The stored explanations, or new ones after some seconds of fitting."""
    if found := _in_study(run):
        return _open(*found, target)
    files = on_demand.obtain(EXPLAIN, _explainable(run), ON_DEMAND, progress)
    return _of_files(tuple(files.items()), target)


def explained_run(run: Run, seed: int) -> Run:
    """The run in which an explained row with this traffic seed was collected."""
    study = run.open_study()
    if study and _in_study(run):
        run = run.at_load(study.scenario.load)
    return replace(run, seed=seed, trace=None, interventions=())


def peers(run: Run) -> list[Run]:
    """The runs to show side by side: the study's variants, if the run's policy is one of them."""
    variants = (
        replace(run, policy=name) for name in run.policy_names() if run.kind_of(name).training
    )
    explained = [variant for variant in variants if _in_study(variant)]
    return explained if run in explained else [run]


def _in_study(run: Run) -> tuple[Path, Path] | None:
    study = run.open_study()
    # A function may have been edited since the study ran, so its fingerprint decides.
    if study is None or run.policy_object or PolicyName.parse(run.policy).is_function:
        return None
    if (
        run.open_scenario().replace(load=study.scenario.load).fingerprint
        != study.scenario.fingerprint
    ):
        return None
    with suppress(InputError):
        subject, step = study.locate(run.policy)
        explained, fitted = study.result(subject, "explain"), study.result(subject, "fit")
        if step is None and explained and fitted and "outcome.xz" in explained:
            return explained.folder, fitted.folder
    return None


def _explainable(run: Run) -> Policy:
    policy = run.open_policy()
    if not policy.uses_features:
        raise InputError(f"{policy.name!r} needs no surrogate: its costs are its explanation.")
    return policy


@lru_cache(maxsize=10)
def _open(explained: Path, fitted: Path, target: Target) -> Explanations:
    return Explanations(Result(explained), Result(fitted), target)


@lru_cache(maxsize=10)
def _of_files(files: tuple[tuple[str, bytes], ...], target: Target) -> Explanations:
    return Explanations(dict(files), dict(files), target)
