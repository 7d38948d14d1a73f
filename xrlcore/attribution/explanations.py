"""Reading a surrogate's explanations: the stored rows, and any one decision."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from xrlcore.attribution.choices import FAMILIES, Target
from xrlcore.attribution.dataset import Decisions, from_parquet, matrix, shap_column, target_labels
from xrlcore.attribution.surrogates import Surrogate, load_surrogate
from xrlcore.errors import InputError, whole_number
from xrlcore.sim.features import FeatureTable, action_labels
from xrlcore.sim.records import Array

if TYPE_CHECKING:
    import pyarrow as pa

    from xrlcore.sim.replay import Moment


@dataclass(frozen=True)
class Attribution:
    """The surrogate's account of one decision."""

    features: Array
    classes: list[int]  # the actions that the surrogate knows
    values: Array  # (feature, class), in `unit`
    base: Array  # (class)
    probabilities: Array  # (class)
    unit: str
    label: int  # what the policy did, under this target
    action: int  # what it chose: under `outcome`, a full route is labelled as a rejection
    unlike: list[str]  # how the state differs from those that the surrogate was fitted on
    k: int

    @property
    def predicted(self) -> int:
        return self.classes[int(self.probabilities.argmax())]

    @property
    def agrees(self) -> bool:
        return self.predicted == self.label

    def towards(self, action: int) -> tuple[float, Array]:
        """The base value, and each feature's push, for one of `classes`."""
        index = self.classes.index(action)
        return float(self.base[index]), self.values[:, index]

    @property
    def agreement(self) -> str:
        """Whether to trust it, in a sentence or two."""
        names, sure = action_labels(self.k), f"{self.probabilities.max():.0%}"
        if self.agrees and self.label != self.action:
            text = (
                f"The surrogate predicts what happened: a rejection ({sure} sure). The policy "
                f"itself picked {names[self.action]}, which had no room."
            )
        elif self.agrees:
            text = f"The surrogate agrees with the policy: {names[self.label]} ({sure} sure)."
        else:
            text = (
                f"The surrogate disagrees: it predicts {names[self.predicted]} ({sure} sure), not "
                f"{names[self.label]}. Its reasons are not the policy's here."
            )
        if self.unlike:
            text += f" This state is unlike those it was fitted on: {'; '.join(self.unlike[:3])}."
        return text


class Explanations:
    """One policy's chosen surrogate for one target, with its explained test rows."""

    def __init__(
        self, explained: Mapping[str, bytes], fitted: Mapping[str, bytes], target: Target
    ) -> None:
        self._files, self.target = explained, target
        self.summary: dict[str, Any] = json.loads(explained["summary.json"])[target]
        self.classes: list[int] = self.summary["classes"]
        self.unit: str = self.summary["unit"]
        self.family = FAMILIES[self.summary["family"]]
        scores = json.loads(fitted["scores.json"])[target]
        self.fidelity: dict[str, Any] = scores["families"][scores["chosen"]]["test"]
        self.k = len(self.fidelity["rows"]) - 1
        self.columns = FeatureTable(self.k, tuple(self.summary.get("extra_features", ())))

    @cached_property
    def surrogate(self) -> Surrogate:
        return load_surrogate(self._files[f"{self.summary['files']}.xz"])

    @cached_property
    def table(self) -> pa.Table:
        """The explained rows as stored: decisions, `weight`, outputs and SHAP values."""
        return from_parquet(self._files[f"{self.summary['files']}.parquet"])

    @cached_property
    def rows(self) -> Decisions:
        return Decisions.from_table(self.table)

    @cached_property
    def weights(self) -> Array:
        """How many test rows each explained row stands for."""
        return np.asarray(self.table["weight"].to_numpy())

    @cached_property
    def agrees(self) -> Array:
        """For each row, whether the surrogate predicts what the policy did."""
        output = matrix(self.table, [f"output_{action}" for action in self.classes])
        return np.asarray(
            np.take(self.classes, output.argmax(axis=1)) == self.rows.labels(self.target)
        )

    def values(self, action: int, by_route: bool = False) -> Array:
        """(row, feature): SHAP values towards one action. Or (row, group), summed by route."""
        action = self.classes[self._index(action)]
        values = matrix(self.table, [shap_column(action, name) for name in self.columns.names])
        members = np.eye(len(self.columns.group_labels))[self.columns.groups]
        return values @ members if by_route else values

    def mean_size(self, values: Array) -> Array:
        """Each column's mean absolute value over the test split, from the explained rows."""
        return np.asarray(np.average(np.abs(values), axis=0, weights=self.weights))

    def importance(self, action: int | None = None) -> Array:
        """Each feature's mean |SHAP| for one action, or summed over all."""
        sizes = np.array(self.summary["importance"][self.summary["family"]])
        return np.asarray(sizes.sum(axis=0) if action is None else sizes[self._index(action)])

    def _index(self, action: int) -> int:
        action = whole_number("action", action, 0, self.k)
        if action not in self.classes:
            raise InputError(f"{action_labels(self.k)[action]} never occurs under {self.target!r}.")
        return self.classes.index(action)

    def of(self, moment: Moment) -> Attribution:
        """Explain any decision of the policy, collected or not."""
        values, base, output = self.surrogate.shap(moment.features[None])
        label = target_labels(
            self.target, np.array(moment.action), np.array(not moment.accepted), self.k
        )
        topology, (low, high) = moment.network.topology, np.array(self.summary["usual"])
        unlike = [f"{topology.link_label(link)} is cut" for link in sorted(moment.before.down)]
        for feature in np.flatnonzero((moment.features < low) | (moment.features > high)).tolist():
            value = self.columns.describe(feature, moment.features[feature], topology.labels)
            unlike.append(f"“{self.columns.labels[feature]}” is unusual at {value}")
        return Attribution(
            features=moment.features,
            classes=self.classes,
            values=values[0],
            base=base,
            probabilities=self.surrogate.probabilities(output[0]),
            unit=self.unit,
            label=int(label),
            action=moment.action,
            unlike=unlike,
            k=self.k,
        )
