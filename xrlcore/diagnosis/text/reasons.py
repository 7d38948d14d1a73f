"""The policy's own reasons for a decision, in words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis.text.labels import Row
from xrlcore.sim.features import action_labels
from xrlcore.sim.records import FREE_PATH, Array
from xrlcore.sim.replay import Moment
from xrlcore.text import plural

_NOTABLE = 0.005  # a smaller push rounds to 0 percentage points
_VISIBLE = 0.0005
_NONE = 1e-6  # what rounding may leave of a probability of 0
_MOST_ROWS = 8


class Push(NamedTuple):
    label: str  # the group or feature, with its state
    value: float  # on the probability
    error: float  # 95%, from sampling; 0 if exact


class Reasons(NamedTuple):
    """Why one action, or why it and not another: `base` plus the pushes is `total`."""

    action: str
    instead_of: str | None
    base: float
    pushes: tuple[Push, ...]  # largest first

    @property
    def total(self) -> float:
        return self.base + sum(push.value for push in self.pushes)

    @property
    def visible(self) -> list[Push]:
        """The pushes that do not round to 0.0 points."""
        return [push for push in self.pushes if abs(push.value) >= _VISIBLE]

    @property
    def quantity(self) -> str:
        if self.instead_of:
            return f"Lead of {self.action} over {self.instead_of}"
        return f"Probability of {self.action}"

    @property
    def sentence(self) -> str:
        if self.instead_of:
            opening = (
                f"{self.action} {'leads' if self.total >= 0 else 'trails'} {self.instead_of} by "
                f"{100 * abs(self.total):.0f} points of probability here; in an average state "
                f"it {'leads' if self.base >= 0 else 'trails'} by {100 * abs(self.base):.0f}."
            )
        else:
            # An agent that draws its actions sometimes takes one that would round to 0%.
            chance = "under 1%" if _NONE < self.total <= _NOTABLE else f"{abs(self.total):.0%}"
            opening = (
                f"The policy gave {self.action} a probability of {chance}, "
                f"against {self.base:.0%} in an average state."
            )
        sentences = [opening]
        for side, sign in (("for", 1), ("against", -1)):
            push = max(self.pushes, key=lambda push: sign * push.value)
            if sign * push.value >= max(_NOTABLE, push.error):
                points = f"{100 * push.value:+.0f} points".replace("-", "−")
                label = push.label.replace("The request", "the request")
                sentences.append(f"What counted most {side} it: {label}, {points}.")
        return " ".join(sentences)


def contrast(moment: Moment, values: Shapley) -> str:
    """Why not the first route, or else the likeliest other one with room. Empty if neither."""
    others = [x for x in np.flatnonzero(moment.mask[:-1]).tolist() if x != moment.action]
    if moment.accepted and not moment.by_hand and moment.action > 0:
        others = [0]
    if not others:
        return ""
    explained = reasons(moment, values, instead_of=max(others, key=moment.probabilities.item))
    return f"Why not {explained.instead_of}? {explained.sentence}"


def reasons(
    moment: Moment, values: Shapley, action: int | None = None, instead_of: int | None = None
) -> Reasons:
    """From values by group or by feature. By default, for the action taken."""
    action = moment.action if action is None else action
    base, pushes, errors = values.towards(action, instead_of)
    labels = _features(moment) if len(pushes) == len(moment.features) else _groups(moment)
    order: Array = np.argsort(-np.abs(pushes), kind="stable")
    actions = action_labels(moment.network.k)
    return Reasons(
        actions[action],
        None if instead_of is None else actions[instead_of],
        base,
        tuple(Push(labels[at], float(pushes[at]), float(errors[at])) for at in order),
    )


def _groups(moment: Moment) -> list[str]:
    columns, states = moment.policy.columns, ["ends and bit rate"]
    for x, free in enumerate(columns.of_routes(moment.features, FREE_PATH)):
        full = "no room" if x < len(moment.routes) else "no such route"
        states.append(f"fits, {plural(free, 'slot')} free" if moment.mask[x] else full)
    states.append(", ".join(row.label for row in columns.rows if row.group > columns.k))
    return [f"{label} ({states[group]})" for group, label in enumerate(columns.group_labels)]


def _features(moment: Moment) -> list[str]:
    columns, nodes = moment.policy.columns, moment.network.topology.labels
    return [
        f"{label} ({columns.describe(at, moment.features[at], nodes)})"
        for at, label in enumerate(columns.labels)
    ]


NO_ROOM_REASONS = (
    "No route had room, so these values describe the network's limits more than the policy's "
    "taste. Its preferences show on requests that it accepted."
)


def reason_rows(reasons: Reasons) -> list[Row]:
    """The largest pushes, in percentage points."""
    rows: list[Row] = []
    for label, value, error in reasons.visible[:_MOST_ROWS]:
        spread = f" ± {100 * error:.1f}" if error else ""
        rows.append({"Input": label, "Points": f"{100 * value:+.1f}{spread}"})
    return rows
