"""Step 3: fit three families of tree ensembles to a policy's decisions, and choose one."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold, ParameterGrid

from xrlcore.attribution.choices import TARGETS, Target
from xrlcore.attribution.dataset import Decisions
from xrlcore.attribution.fidelity import fidelity
from xrlcore.attribution.results import FamilyFit, Fidelity, Fit
from xrlcore.attribution.surrogates import Surrogate, fit_surrogate, model_file
from xrlcore.pipeline.methods import GridSearch
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, part
from xrlcore.sim.records import Array


class _Imitator(BaseEstimator):
    """Lets scikit-learn's search drive any family, whichever classes a fold happens to hold."""

    def __init__(self, family: str, parameters: dict[str, Any] | None = None) -> None:
        self.family, self.parameters = family, parameters

    def fit(self, features: Array, labels: Array) -> Self:
        self.surrogate_ = fit_surrogate(self.family, features, labels, **(self.parameters or {}))
        return self


def search(
    family: str, train: Decisions, target: Target, method: GridSearch, progress: Progress
) -> tuple[dict[str, Any], list[Fidelity]]:
    """The parameters with the best mean macro F1 over folds of whole runs, and those folds."""
    candidates = list(ParameterGrid(method.grids[family]))
    share = method.every if len(train) > 3_000 else 1
    folds = [
        (fitted[::share], held_out)
        for fitted, held_out in GroupKFold(method.folds).split(train.features, groups=train.seed)
    ]
    scored: list[tuple[dict[str, Any] | None, Fidelity]] = []

    def score(imitator: _Imitator, features: Array, labels: Array) -> float:
        figures = fidelity(labels, imitator.surrogate_.predict(features), train.k)
        figures.confusion = []
        scored.append((imitator.parameters, figures))
        progress(len(scored) / (method.folds * len(candidates)))
        return figures.macro_f1

    grid = {"parameters": candidates}
    result = GridSearchCV(
        _Imitator(family), grid, scoring=score, cv=folds, refit=False, error_score="raise"
    ).fit(train.features, train.labels(target))
    best = result.best_params_["parameters"]
    return best, [figures for parameters, figures in scored if parameters == best]


def fit_target(
    decisions: Decisions, target: Target, method: GridSearch, progress: Progress
) -> tuple[Fit, dict[str, Surrogate]]:
    train, test = decisions.split()
    families, scores, models = list(method.grids), {}, {}
    for index, family in enumerate(families):
        parameters, folds = search(
            family, train, target, method, part(progress, 2 * index, 2 * len(families))
        )
        models[family] = fit_surrogate(family, train.features, train.labels(target), **parameters)
        tested = fidelity(test.labels(target), models[family].predict(test.features), test.k)
        scores[family] = FamilyFit(parameters=parameters, folds=folds, test=tested)
        progress((index + 1) / len(families))

    return Fit.of(scores), models


def fit(work: Work) -> Output:
    decisions = collected(work.inputs["collect"])
    # A policy that never picks a full route has one set of labels for both targets.
    alike = np.array_equal(decisions.labels("outcome"), decisions.labels("action"))
    targets = TARGETS[:1] if alike else TARGETS
    scores = {}
    files: dict[str, bytes] = {}
    for index, target in enumerate(targets):
        progress = part(work.report, index, len(targets))
        scores[target], models = fit_target(decisions, target, work.options["search"], progress)
        files |= {model_file(target, family): model.to_bytes() for family, model in models.items()}
    if alike:
        scores["action"] = scores["outcome"]
    return Output(scores, files)
