"""The paper's method: the SHAP values of a surrogate, and how far they are the policy's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xrlcore.attribution.choices import FAMILIES, Target
from xrlcore.attribution.dataset import matrix, target_labels, target_probabilities
from xrlcore.attribution.explanations import Explanations, Pushes
from xrlcore.attribution.results import Fit, ShapSummary
from xrlcore.attribution.shapley import explainer_of
from xrlcore.attribution.surrogates import Surrogate, load_surrogate
from xrlcore.progress import Progress, silent
from xrlcore.sim.features import action_labels
from xrlcore.sim.records import Array

if TYPE_CHECKING:
    from xrlcore.sim.policy import Policy
    from xrlcore.sim.replay import Moment

_COMPARED_ROWS = 200


class Agreement(NamedTuple):
    """Of a surrogate's values with the policy's own, towards the route of an accepted request."""

    rows: int
    same_top: float  # the share of rows in which both name the same strongest feature
    cosine: float  # the median


@dataclass(frozen=True)
class Attribution(Pushes):
    """The surrogate's account of one decision."""

    label: int  # what the policy did, under this target
    action: int  # what it chose: under `outcome`, a full route is labelled as a rejection
    likeliest: int  # under this target; not `label` if the policy drew an unlikely action
    unlike: list[str]  # how the state differs from those that the surrogate was fitted on
    k: int

    @property
    def predicted(self) -> int:
        return self.classes[int(self.probabilities.argmax())]

    @property
    def agrees(self) -> bool:
        return self.predicted in (self.label, self.likeliest)

    @property
    def agreement(self) -> str:
        """Whether to trust it, in a sentence or two."""
        names, sure = action_labels(self.k), f"{self.probabilities.max():.0%}"
        if self.agrees and self.predicted != self.label:
            text = (
                f"The surrogate predicts what was likeliest: {names[self.predicted]} ({sure} "
                f"sure). The policy draws its actions, and this time drew {names[self.action]}."
            )
        elif self.agrees and self.label != self.action:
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


class SurrogateExplanations(Explanations):
    """One policy's chosen surrogate for one target, with its explained test rows."""

    source = "surrogate"
    summary: ShapSummary

    def __init__(
        self, files: Mapping[str, bytes], summary: ShapSummary, fit: Fit, target: Target
    ) -> None:
        super().__init__(files, summary, target, len(fit.test.rows) - 1)
        self.family, self.fidelity = FAMILIES[summary.family], fit.test

    @cached_property
    def surrogate(self) -> Surrogate:
        return load_surrogate(self._files[f"{self.summary.files}.xz"])

    @cached_property
    def agrees(self) -> Array:
        """For each row, whether the surrogate predicts what the policy did."""
        output = matrix(self.table, [f"output_{action}" for action in self.classes])
        predicted = np.take(self.classes, output.argmax(axis=1))
        return np.asarray(predicted == self.rows.labels(self.target))

    @cached_property
    def ceiling(self) -> float | None:
        """For a policy that draws its actions: the accuracy of naming the likeliest each time."""
        rows = self.rows
        if (rows.action == rows.probabilities.argmax(axis=1)).all():
            return None
        masks = rows.columns.masks(rows.features)
        likeliest = target_probabilities(self.target, rows.probabilities, masks).max(axis=1)
        return float(np.average(likeliest, weights=self.weights))

    def against(self, policy: Policy, progress: Progress = silent) -> Agreement | None:
        """None if the policy accepts nothing, or no feature moves it."""
        accepted = np.flatnonzero(~self.rows.rejected & np.isin(self.rows.action, self.classes))
        picked = accepted[:: max(len(accepted) // _COMPARED_ROWS, 1)][:_COMPARED_ROWS]
        explainer = explainer_of(policy, targets=[self.target])
        imitated = {action: self.values(action) for action in self.classes}
        same_top, cosines = [], []
        for done, row in enumerate(picked):
            action = int(self.rows.action[row])
            own = explainer.by_feature(self.rows.features[row]).values[:, action]
            theirs = imitated[action][row]
            if lengths := np.linalg.norm(own) * np.linalg.norm(theirs):
                same_top.append(np.abs(own).argmax() == np.abs(theirs).argmax())
                cosines.append(own @ theirs / lengths)
            progress((done + 1) / len(picked))
        if not cosines:
            return None
        return Agreement(len(cosines), float(np.mean(same_top)), float(np.median(cosines)))

    def of(self, moment: Moment) -> Attribution:
        values, base, output = self.surrogate.shap(moment.features[None])
        label = target_labels(
            self.target, np.array(moment.action), np.array(not moment.accepted), self.k
        )
        likeliest = int(label)
        if moment.policy.samples:
            masks = self.columns.masks(moment.features)
            likeliest = int(target_probabilities(self.target, moment.probabilities, masks).argmax())
        topology, (low, high) = moment.network.topology, np.array(self.summary.usual)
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
            likeliest=likeliest,
            unlike=unlike,
            k=self.k,
        )
