"""How an agent matures: its verdicts, and what it looks at, at every checkpoint.

Each checkpoint gets the same small Random Forest on the `action` target, as in the paper. A young
agent's likeliest action is seldom reject, yet it draws that action often while it trains. Its
reasons for rejecting are then those of actions drawn from its probabilities. An agent that always
draws its actions comes to reject seldom, so more of its decisions are collected for that forest.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from xrlcore.attribution.dataset import Decisions, collect_decisions, sample_rows
from xrlcore.attribution.fidelity import MIN_CLASS_ROWS
from xrlcore.attribution.surrogates import Surrogate, fit_surrogate
from xrlcore.pipeline.steps.results import Checkpoint, CheckpointReasons, RejectReasons
from xrlcore.pipeline.steps.score import score_of
from xrlcore.pipeline.subjects import checkpoints, policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import part
from xrlcore.sim.policy import Policy, drawn_actions
from xrlcore.sim.records import Array

_ENOUGH_REJECTS = 500
_MOST_MORE_ROWS = 20  # times the usual number


def _sizes(values: Array, weights: Array) -> list[float]:
    return list(np.average(values, axis=0, weights=weights).round(6).tolist())


def _pushes_at_the_ends(features: Array, pushes: Array, weights: Array) -> dict[str, Any]:
    ends: dict[str, list[float | None]] = {"low": [], "high": []}
    for values, push in zip(features.T, pushes.T, strict=True):
        low, high = np.quantile(values, [0.25, 0.75], weights=weights, method="inverted_cdf")
        # A value that fills both quarters belongs to neither.
        quarters = (values <= low) & (values < high), (values >= high) & (values > low)
        for means, rows in zip(ends.values(), quarters, strict=True):
            mean = float(np.average(push[rows], weights=weights[rows])) if rows.any() else None
            means.append(mean if mean is None else round(mean, 6))
    return ends


def _explain(
    train: Decisions, test: Decisions, rows: int, parameters: Mapping[str, Any]
) -> tuple[Surrogate, Decisions, Array, Array]:
    """A forest on the decisions' actions, and some test rows with their weights and SHAP values."""
    forest = fit_surrogate("random_forest", train.features, train.action, **parameters)
    picked, weights = sample_rows(test.action == test.k, rows)
    return forest, test[picked], weights, forest.shap(test.features[picked])[0]


def _draw_actions(decisions: Decisions) -> Decisions:
    draws = np.random.default_rng(0).random(len(decisions))
    return replace(decisions, action=drawn_actions(decisions.probabilities, draws))


def _with_more_rejects(policy: Policy, decisions: Decisions) -> tuple[Decisions, Decisions]:
    """A longer data set, and a part of it to fit on: every reject, and the usual other rows."""
    expected = decisions.probabilities[:, decisions.k].sum()
    times = math.ceil(_ENOUGH_REJECTS / max(expected, _ENOUGH_REJECTS / _MOST_MORE_ROWS))
    longer = collect_decisions(policy, times * len(decisions)) if times > 1 else decisions
    is_kept = (longer.action == longer.k) | (longer.request % times == 0)
    return longer, longer[is_kept]


def study_checkpoint(
    policy: Policy, rows: int, explained_rows: int, parameters: Mapping[str, Any]
) -> CheckpointReasons:
    decisions = collect_decisions(policy, rows)
    (train, test), k = decisions.split(), decisions.k
    forest, shown, weights, values = _explain(train, test, explained_rows, parameters)
    accuracy = float(np.mean(forest.predict(test.features) == test.action))
    importance = _sizes(np.abs(values).sum(axis=2), weights)

    is_drawn = policy.samples or np.sum(train.action == k) < MIN_CLASS_ROWS
    if is_drawn:
        if policy.samples:
            decisions, fitted = _with_more_rejects(policy, decisions)
        else:
            decisions = fitted = _draw_actions(decisions)
        train, test = fitted.split()[0], decisions.split()[1]
        if np.sum(train.action == k) < MIN_CLASS_ROWS:
            return CheckpointReasons(accuracy=accuracy, importance=importance, reject=None)
        forest, shown, weights, values = _explain(train, test, explained_rows, parameters)
    truth = test.probabilities[:, k] if is_drawn else test.action == k
    with np.errstate(invalid="ignore", divide="ignore"):
        follows = np.corrcoef(forest.output(test.features)[:, -1], truth)[0, 1]
    rejected = decisions.features[decisions.action == k]
    reject = RejectReasons(
        drawn=is_drawn and not policy.samples,
        share=len(rejected) / len(decisions),
        spare=float(policy.columns.masks(rejected)[:, :k].any(axis=1).mean()),
        follows=float(np.nan_to_num(follows)),
        importance=_sizes(np.abs(values[:, :, -1]), weights),
        **_pushes_at_the_ends(shown.features, values[:, :, -1], weights),
    )
    return CheckpointReasons(accuracy=accuracy, importance=importance, reject=reject)


def maturity(work: Work) -> Output:
    steps, options, points = checkpoints(work.inputs["train"]), work.options, []
    for index, step in enumerate(steps):
        policy = policy_of(work, step)
        score = score_of(policy, options["requests"], part(work.report, 2 * index, 2 * len(steps)))
        explained = study_checkpoint(
            policy, options["rows"], options["explained_rows"], options["forest"]
        )
        points.append(Checkpoint(step=step, **dict(score), **dict(explained)))
        work.report((index + 1) / len(steps))
    return Output(points)
