"""Which features matter. Only shares and ranks are compared, never raw SHAP sizes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from xrlcore.attribution.choices import FAMILIES, OWN, Target
from xrlcore.attribution.results import Summary
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import EXPLAIN, MATURITY, SHAPLEY
from xrlcore.pipeline.task import Subject
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import Array


def fitted_families(measured: Measurements, target: Target) -> list[str]:
    """Those that explain every policy. A study's `grid_search` may leave some out."""
    summaries = [summary[target] for summary in measured.of(EXPLAIN).values()]
    return [family for family in FAMILIES if all(family in one.importance for one in summaries)]


def usual_family(measured: Measurements, target: Target) -> str:
    """The family chosen most often. One family serves all agents, as families rank differently."""
    chosen = Counter(summary[target].family for summary in measured.of(EXPLAIN).values())
    return max(FAMILIES, key=lambda family: chosen[family])


def sizes(summary: Mapping[str, Summary], target: Target, family: str) -> Array:
    """Each feature's mean |SHAP|, summed over the classes that occur."""
    return np.asarray(np.sum(summary[target].importance[family], axis=0))


def has_own_values(measured: Measurements) -> bool:
    """Whether every explained policy has its own Shapley values. Format 1 has only surrogates."""
    own = measured.of(SHAPLEY)
    return bool(own) and own.keys() >= {*measured.of(EXPLAIN), *measured.of(MATURITY)}


def best_source(measured: Measurements, target: Target) -> str:
    """`OWN`, or failing that a family."""
    return OWN if has_own_values(measured) else usual_family(measured, target)


def importances(measured: Measurements, target: Target, family: str) -> dict[Subject, Array]:
    """Each of `measured.columns`, by subject. A policy's own values are always for `action`."""
    summaries: Mapping[Subject, Mapping[str, Summary]] = measured.of(EXPLAIN)
    if family == OWN:
        summaries, target = measured.of(SHAPLEY), "action"
    return {
        subject: _aligned(sizes(summary, target, family), measured, subject.name)
        for subject, summary in summaries.items()
    }


def at_checkpoints(measured: Measurements, policy: str, is_own: bool) -> dict[int, Array]:
    """By training step, each feature's share of importance, as a mean over the seeds."""
    if is_own:
        seeds = [summary["action"].checkpoints for summary in measured.by_policy(SHAPLEY)[policy]]
    else:
        seeds = [
            {checkpoint.step: checkpoint.importance for checkpoint in checkpoints}
            for checkpoints in measured.by_policy(MATURITY)[policy]
        ]
    means = {step: np.mean([shares(seed[step]) for seed in seeds], axis=0) for step in seeds[0]}
    return {step: _aligned(values, measured, policy) for step, values in means.items()}


def _aligned(values: Array, measured: Measurements, policy: str) -> Array:
    """One policy's values in the study's columns, with 0 for the features that it does not see."""
    names, found = measured.columns.names, np.zeros(len(measured.columns))
    found[[names.index(name) for name in measured.columns_of(policy).names]] = values
    return found


def shares(values: ArrayLike) -> Array:
    """Parts of the whole; all 0 for a policy that always does one thing."""
    return np.asarray(np.divide(values, np.sum(values) or 1))


def of_largest(values: Array) -> Array:
    """The paper's normalisation."""
    return np.asarray(values / (values.max() or 1))


def effective_routes(values: Array, columns: FeatureTable) -> float:
    """How evenly importance is spread: k if all routes matter alike, 1 if only one does."""
    parts = shares(np.bincount(columns.groups, values)[1 : columns.k + 1])
    return float(np.exp(-np.sum(parts[parts > 0] * np.log(parts[parts > 0]))))


def rank_agreement(first: ArrayLike, second: ArrayLike) -> float | None:
    """Spearman's correlation; None if either side ranks nothing."""
    import pandas as pd

    value = pd.DataFrame(np.column_stack([first, second])).corr("spearman").iloc[0, 1]
    return None if pd.isna(value) else float(value)
