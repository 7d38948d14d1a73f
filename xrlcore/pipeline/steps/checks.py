"""Tests of a surrogate's explanations against the policy itself."""

from __future__ import annotations

import numpy as np

from xrlcore.attribution.choices import TARGETS, Target
from xrlcore.attribution.dataset import (
    Decisions,
    evenly,
    from_parquet,
    matrix,
    shap_column,
    target_labels,
)
from xrlcore.attribution.shapley import Explainer
from xrlcore.intervals import mean_interval
from xrlcore.pipeline.steps.results import Checks, DeletionCurve, DirectCheck
from xrlcore.pipeline.steps.table import EXPLAIN
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Files, Output, Work
from xrlcore.progress import Progress
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array

TOP = 3
_BACKGROUND = 32
_DELETION_ROWS = 2_000
_DELETION_COUNTS = 29  # every count at k = 5


def _explained(files: Files, target: Target) -> tuple[Decisions, Array, Array]:
    """The explained rows, their weights, and each one's SHAP values towards its own label."""
    summary = EXPLAIN.read(files)[target]
    table = from_parquet(files[f"{summary.files}.parquet"])
    rows = Decisions.from_table(table)
    pushes = np.zeros(rows.features.shape)  # stays 0 for a class that the surrogate never saw
    for action in summary.classes:
        own = rows.labels(target) == action
        pushes[own] = matrix(table, [shap_column(action, n) for n in rows.columns.names])[own]
    return rows, table["weight"].to_numpy(), pushes


def against_direct(
    policy: Policy, rows: Decisions, pushes: Array, background: Array, progress: Progress
) -> DirectCheck:
    explainer, direct = Explainer(policy, background), np.empty(pushes.shape)
    for row, (features, action) in enumerate(zip(rows.features, rows.action, strict=True)):
        direct[row] = np.abs(explainer.by_feature(features).values[:, action])
        progress((row + 1) / len(rows))
    named = direct[np.arange(len(rows)), np.abs(pushes).argmax(axis=1)]
    # A feature that the policy ignores is not a top one, however few others it reads.
    same_top = ((direct > named[:, None]).sum(axis=1) < TOP) & (named > 1e-9)
    return DirectCheck(
        rows=len(rows),
        surrogate=np.abs(pushes).mean(axis=0).round(6).tolist(),
        policy=direct.mean(axis=0).round(6).tolist(),
        same_top=float(same_top.mean()),
    )


def deletion_curve(policy: Policy, features: Array, pushes: Array, target: Target) -> DeletionCurve:
    """Every order takes its values from the same other row, so the three curves are paired."""

    def labels(states: Array) -> Array:
        masks = policy.columns.masks(states)
        actions = policy.choose(states, masks, draws)
        full = ~masks[np.arange(len(states)), actions]
        return target_labels(target, actions, full, policy.scenario.k)

    generator, size = np.random.default_rng(0), features.shape[1]
    draws = np.random.default_rng(1).random(len(features))  # a row keeps its draw throughout
    others, before = generator.permutation(features), labels(features)
    counts = np.unique(np.linspace(0, size, min(size + 1, _DELETION_COUNTS)).round().astype(int))
    luck = generator.random(pushes.shape)  # also breaks ties, so that no column goes first
    changed = {}
    for name, key in {"top": -pushes, "random": luck, "bottom": np.abs(pushes)}.items():
        ranks = np.lexsort((luck, key)).argsort(axis=1)
        changed[name] = np.array(
            [labels(np.where(ranks < count, others, features)) != before for count in counts], float
        )
    return DeletionCurve(
        rows=len(features),
        counts=counts.tolist(),
        **{name: shares.mean(axis=1).round(4).tolist() for name, shares in changed.items()},
        gain=mean_interval((changed["top"] - changed["random"]).mean(axis=0)),
    )


def checks(work: Work) -> Output:
    policy, deletion = policy_of(work), {}
    explained = {target: _explained(work.inputs["explain"], target) for target in TARGETS}
    for target, (rows, weights, pushes) in explained.items():
        picked = evenly(weights, int(np.clip(len(rows) // 2, 2, _DELETION_ROWS)))
        deletion[target] = deletion_curve(policy, rows.features[picked], pushes[picked], target)
    rows, weights, pushes = explained["action"]
    picked = evenly(weights, work.options["rows"])
    background = rows.features[evenly(weights, _BACKGROUND)]
    direct = against_direct(policy, rows[picked], pushes[picked], background, work.report)
    return Output(Checks(direct=direct, deletion=deletion))
