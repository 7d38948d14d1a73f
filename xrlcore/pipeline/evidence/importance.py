"""Which features matter. Only shares and ranks are compared, never raw SHAP sizes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from xrlcore.attribution.choices import FAMILIES, Target
from xrlcore.attribution.results import ShapSummary
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import EXPLAIN
from xrlcore.pipeline.task import Subject
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import Array


def usual_family(measured: Measurements, target: Target) -> str:
    """The family chosen most often. One family serves all agents, as families rank differently."""
    chosen = Counter(summary[target].family for summary in measured.of(EXPLAIN).values())
    return max(FAMILIES, key=lambda family: chosen[family])


def sizes(summary: Mapping[str, ShapSummary], target: Target, family: str) -> Array:
    """Each feature's mean |SHAP|, summed over the classes that occur."""
    return np.asarray(np.sum(summary[target].importance[family], axis=0))


def importances(measured: Measurements, target: Target, family: str) -> dict[Subject, Array]:
    return {
        subject: sizes(summary, target, family) for subject, summary in measured.of(EXPLAIN).items()
    }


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
