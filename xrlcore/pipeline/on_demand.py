"""Explanations for any run's policy: the study's if it has them, else fitted now and cached."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from xrlcore.attribution.choices import Target
from xrlcore.attribution.dataset import collect_decisions, to_parquet
from xrlcore.attribution.explanations import Explanations
from xrlcore.errors import InputError
from xrlcore.locations import cache_folder
from xrlcore.pipeline import store
from xrlcore.pipeline.agents import fingerprint
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.collect import ROWS_FILE
from xrlcore.pipeline.steps.tree_shap import explain
from xrlcore.pipeline.study import Result
from xrlcore.pipeline.task import Subject, Task, Work
from xrlcore.policies.registry import VARIANTS
from xrlcore.progress import Progress, silent
from xrlcore.sim.policy import Policy

# Small enough to wait for: one family, and a quarter of a study's rows.
_ROWS, _EXPLAINED_ROWS, _FAMILIES = 45_000, 1_000, ["lightgbm"]
_KEPT = 50  # cached surrogates; the least recently fitted go first


def stored_explanations(run: Run, target: Target = "outcome") -> Explanations | None:
    """What can be had without fitting. A study's surrogate also serves other loads and seeds."""
    if found := _in_study(run):
        return _open(*found, target)
    task = _task(run.open_policy())
    folder = store.result_folder(_cache(), task)
    return _open(folder, folder, target) if store.intact_result(_cache(), task) else None


def explanations(run: Run, target: Target = "outcome", progress: Progress = silent) -> Explanations:
    """The stored explanations, or new ones after some seconds of fitting."""
    if found := stored_explanations(run, target):
        return found
    from xrlcore.pipeline.steps.fit import fit

    policy = run.open_policy()
    task = _task(policy)
    _cache().mkdir(parents=True, exist_ok=True)
    with FileLock(_cache() / ".lock"):  # viewers who ask at once share one fit
        if not store.intact_result(_cache(), task):
            rows = collect_decisions(policy, _ROWS, lambda done: progress(0.05 * done))
            inputs = {"collect": {ROWS_FILE: to_parquet(rows.table())}}
            fitted = fit(Work(task, inputs, lambda done: progress(0.05 + 0.75 * done)))
            work = Work(task, {**inputs, "fit": fitted}, lambda done: progress(0.8 + 0.2 * done))
            files = {**explain(work), "scores.json": fitted["scores.json"]}
            store.write_result(_cache(), task, files)
            store.keep_newest(store.result_folder(_cache(), task).parent, _KEPT)
    folder = store.result_folder(_cache(), task)
    return _open(folder, folder, target)


def explained_run(run: Run, seed: int) -> Run:
    """The run in which an explained row with this traffic seed was collected."""
    study = run.open_study()
    if study and _in_study(run):
        run = run.at_load(study.scenario.load)
    return replace(run, seed=seed, trace=None, interventions=())


def peers(run: Run) -> list[Run]:
    """The runs to show side by side: the study's variants, if the run's policy is one of them."""
    variants = (replace(run, policy=name) for name in run.policy_names() if name in VARIANTS)
    explained = [variant for variant in variants if _in_study(variant)]
    return explained if run in explained else [run]


def _in_study(run: Run) -> tuple[Path, Path] | None:
    study = run.open_study()
    # A function may have been edited since the study ran, so its fingerprint decides.
    if study is None or (":" in run.policy and "@" not in run.policy):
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


def _cache() -> Path:
    return cache_folder() / "surrogates"


@lru_cache(maxsize=32)
def _task(policy: Policy) -> Task:
    if not policy.uses_features:
        raise InputError(f"{policy.name!r} needs no surrogate: its costs are its explanation.")
    options = {"policy": fingerprint(policy), "rows": _EXPLAINED_ROWS, "families": _FAMILIES}
    return Task(Subject("any"), "explain", "", policy.scenario, options)


@lru_cache(maxsize=10)
def _open(explained: Path, fitted: Path, target: Target) -> Explanations:
    return Explanations(Result(explained), Result(fitted), target)
