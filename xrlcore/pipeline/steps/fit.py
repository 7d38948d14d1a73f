"""Step 3: fit three families of tree ensembles to a policy's decisions, and choose one.

`scores.json` holds, for each target, `chosen` and, for each family, its best `parameters`, their
`fidelity` in each of the `folds`, and on the `test` split. `model_file` names each model.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold, ParameterGrid

from xrlcore.attribution.choices import FAMILIES, TARGETS, Target
from xrlcore.attribution.dataset import Decisions
from xrlcore.attribution.fidelity import fidelity
from xrlcore.attribution.surrogates import Surrogate, fit_surrogate, model_file
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.progress import Progress, part
from xrlcore.sim.records import Array

FOLDS = 3
SEARCH_SHARE = 6  # the search fits on every sixth row of a fold; the final fit uses all

# Leaves are bounded throughout: exact TreeSHAP on an unpruned forest costs 0.1 s a row.
GRIDS: dict[str, dict[str, list[Any]]] = {
    "random_forest": {"n_estimators": [40], "max_leaf_nodes": [600], "max_features": [0.25, 0.5]},
    # Without a bound on its steps, XGBoost can overshoot on a class that it separates exactly.
    "xgboost": {"rounds": [120], "eta": [0.4], "max_delta_step": [2], "max_depth": [5, 7]},
    "lightgbm": {
        "rounds": [160],
        "learning_rate": [0.3],
        "lambda_l2": [3.0],
        "min_sum_hessian_in_leaf": [0.3],
        "min_data_in_leaf": [10],
        "num_leaves": [20, 40],
    },
}


class _Imitator(BaseEstimator):
    """Lets scikit-learn's search drive any family, whichever classes a fold happens to hold."""

    def __init__(self, family: str, parameters: dict[str, Any] | None = None) -> None:
        self.family, self.parameters = family, parameters

    def fit(self, features: Array, labels: Array) -> Self:
        self.surrogate_ = fit_surrogate(self.family, features, labels, **(self.parameters or {}))
        return self


def search(
    family: str, train: Decisions, target: Target, progress: Progress
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The parameters with the best mean macro F1 over folds of whole runs, and those folds."""
    candidates = list(ParameterGrid(GRIDS[family]))
    share = SEARCH_SHARE if len(train) > 3_000 else 1
    folds = [
        (fitted[::share], held_out)
        for fitted, held_out in GroupKFold(FOLDS).split(train.features, groups=train.seed)
    ]
    scored: list[tuple[dict[str, Any] | None, dict[str, Any]]] = []

    def score(imitator: _Imitator, features: Array, labels: Array) -> float:
        figures = fidelity(labels, imitator.surrogate_.predict(features), train.k)
        del figures["confusion"]
        scored.append((imitator.parameters, figures))
        progress(len(scored) / (FOLDS * len(candidates)))
        return float(figures["macro_f1"])

    grid = {"parameters": candidates}
    result = GridSearchCV(
        _Imitator(family), grid, scoring=score, cv=folds, refit=False, error_score="raise"
    ).fit(train.features, train.labels(target))
    best = result.best_params_["parameters"]
    return best, [figures for parameters, figures in scored if parameters == best]


def fit_target(
    decisions: Decisions, target: Target, families: Collection[str], progress: Progress
) -> tuple[dict[str, Any], dict[str, Surrogate]]:
    train, test = decisions.split()
    scores: dict[str, Any] = {}
    models = {}
    for index, family in enumerate(families):
        parameters, folds = search(
            family, train, target, part(progress, 2 * index, 2 * len(families))
        )
        models[family] = fit_surrogate(family, train.features, train.labels(target), **parameters)
        tested = fidelity(test.labels(target), models[family].predict(test.features), test.k)
        scores[family] = {"parameters": parameters, "folds": folds, "test": tested}
        progress((index + 1) / len(families))

    def cross_validated(family: str) -> float:
        return float(np.mean([fold["macro_f1"] for fold in scores[family]["folds"]]))

    return {"chosen": max(families, key=cross_validated), "families": scores}, models


def fit(work: Work) -> Files:
    decisions = collected(work.inputs["collect"])
    families = work.options.get("families", FAMILIES)
    # A policy that never picks a full route has one set of labels for both targets.
    alike = np.array_equal(decisions.labels("outcome"), decisions.labels("action"))
    targets = TARGETS[:1] if alike else TARGETS
    scores = {}
    files: dict[str, bytes] = {}
    for index, target in enumerate(targets):
        progress = part(work.report, index, len(targets))
        scores[target], models = fit_target(decisions, target, families, progress)
        files |= {model_file(target, family): model.to_bytes() for family, model in models.items()}
    if alike:
        scores["action"] = scores["outcome"]
    return files | {"scores.json": to_json(scores)}
