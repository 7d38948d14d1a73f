"""The SHAP values of many decisions, whether the policy's own or a surrogate's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from xrlcore.attribution.choices import Source, Target
from xrlcore.attribution.dataset import Decisions, evenly, from_parquet, matrix, shap_column
from xrlcore.attribution.results import Summary
from xrlcore.attribution.shapley import explainer_of
from xrlcore.errors import InputError, whole_number
from xrlcore.sim.features import FeatureTable, action_labels
from xrlcore.sim.records import Array

if TYPE_CHECKING:
    import pyarrow as pa
    import shap

    from xrlcore.sim.replay import Moment
    from xrlcore.sim.traffic import Traffic


@dataclass(frozen=True)
class Pushes:
    """One decision's SHAP values."""

    features: Array
    classes: list[int]  # the actions that have values
    values: Array  # (feature, class), in `unit`
    base: Array  # (class)
    probabilities: Array  # (class)
    unit: str

    def towards(self, action: int) -> tuple[float, Array]:
        """The base value, and each feature's push, for one of `classes`."""
        index = self.classes.index(action)
        return float(self.base[index]), self.values[:, index]


class Explanations(ABC):
    """One policy's explained decisions, for one target."""

    source: Source

    def __init__(
        self, files: Mapping[str, bytes], summary: Summary, target: Target, k: int
    ) -> None:
        self._files, self.summary, self.target, self.k = files, summary, target, k
        self.classes, self.unit = summary.classes, summary.unit
        self.columns = FeatureTable(k, summary.extra_features)

    @abstractmethod
    def of(self, moment: Moment) -> Pushes:
        """Explain any decision of the policy, collected or not."""

    @cached_property
    def table(self) -> pa.Table:
        """The explained rows as stored: decisions, `weight`, outputs and SHAP values."""
        return from_parquet(self._files[f"{self.summary.files}.parquet"])

    @cached_property
    def rows(self) -> Decisions:
        return Decisions.from_table(self.table)

    @cached_property
    def weights(self) -> Array:
        """How many test rows each explained row stands for."""
        return np.asarray(self.table["weight"].to_numpy())

    def values(self, action: int, by_route: bool = False) -> Array:
        """(row, feature): SHAP values towards one action. Or (row, group), summed by route."""
        action = self.classes[self._index(action)]
        values = matrix(self.table, [shap_column(action, name) for name in self.columns.names])
        members = np.eye(len(self.columns.group_labels))[self.columns.groups]
        return values @ members if by_route else values

    def among(self, with_room: bool) -> Array:
        """The positions of the rejections that had room, or else of all rows."""
        return np.flatnonzero(self.rows.had_room) if with_room else np.arange(len(self.rows))

    def mean_size(self, values: Array, among: Array | slice = slice(None)) -> Array:
        """Each column's mean absolute value over the test split, from the explained rows."""
        return np.asarray(np.average(np.abs(values[among]), axis=0, weights=self.weights[among]))

    def importance(self, action: int | None = None) -> Array:
        """Each feature's mean |SHAP| for one action, or summed over all."""
        sizes = np.array(self.summary.importance[self.summary.family])
        return np.asarray(sizes.sum(axis=0) if action is None else sizes[self._index(action)])

    def to_shap(self, action: int) -> shap.Explanation:
        """For shap's own plots, which know no weights.

        So each row appears in proportion to its weight, and a plain mean over them is unbiased.
        """
        import shap

        values = self.values(action)
        count = np.clip(self.weights.sum() / self.weights.min(), len(values), 10 * len(values))
        # Rows of one weight lie together, which gives each such group its exact share.
        order = np.argsort(self.weights, kind="stable")
        rows = np.sort(order[evenly(self.weights[order], round(count))])
        return shap.Explanation(
            values[rows].astype(float),
            base_values=np.full(len(rows), self.summary.base[self._index(action)]),
            data=self.rows.features[rows].astype(float),
            feature_names=self.columns.names,
        )

    def _index(self, action: int) -> int:
        action = whole_number("action", action, 0, self.k)
        if action not in self.classes:
            raise InputError(f"{action_labels(self.k)[action]} never occurs under {self.target!r}.")
        return self.classes.index(action)


class PolicyExplanations(Explanations):
    """The Shapley values of the policy's own probabilities."""

    source = "policy"

    def __init__(
        self,
        files: Mapping[str, bytes],
        summary: Summary,
        target: Target,
        trace: Traffic | None = None,
    ) -> None:
        super().__init__(files, summary, target, len(summary.classes) - 1)
        self._trace = trace

    def of(self, moment: Moment) -> Pushes:
        return own_pushes(moment, self.target, self._trace)


def own_pushes(moment: Moment, target: Target, traffic: Traffic | None) -> Pushes:
    """The very values of the decision's row, if it is among the explained ones."""
    explainer = explainer_of(moment.policy, traffic, [target])
    return Pushes(
        features=moment.features,
        classes=list(range(len(explainer.base))),
        values=explainer.by_feature(moment.features).values,
        base=explainer.base,
        probabilities=explainer.probabilities(moment.features[None])[0],
        unit="probability",
    )
