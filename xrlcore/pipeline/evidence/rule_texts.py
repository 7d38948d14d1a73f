"""Rules in an operator's words. They hold users' node labels: escape them for display."""

from __future__ import annotations

import math

from xrlcore.policies.rules import Rule
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import BIT_RATE, DST, SRC
from xrlcore.sim.scenario import Scenario
from xrlcore.text import some


def _range(above: float | None, at_most: float | None, whole: bool) -> str:
    if whole:
        low = None if above is None else math.floor(above) + 1
        high = None if at_most is None else math.floor(at_most)
        if low is None or high is None:
            return f"at most {high}" if low is None else f"at least {low}"
        return f"{low}" if low == high else f"{low} to {high}"
    ends = {"over": above, "at most": at_most}.items()
    return " and ".join(f"{word} {end:.4g}" for word, end in ends if end is not None)


def _condition(
    scenario: Scenario,
    columns: FeatureTable,
    feature: int,
    above: float | None,
    at_most: float | None,
) -> str:
    name, label, unit, group, _ = columns.rows[feature]
    if feature in (SRC, DST):
        nodes = scenario.topology.labels
        first = 0 if above is None else math.floor(above) + 1
        inside = nodes[first : None if at_most is None else math.floor(at_most) + 1]
        outside = [node for node in nodes if node not in inside]
        if len(outside) < len(inside):
            return f"{label} is {'none of' if len(outside) > 1 else 'not'} {some(outside, 8)}"
        return f"{label} is {'one of ' if len(inside) > 1 else ''}{some(inside, 8)}"
    if feature == BIT_RATE:
        return f"{label} {_range(above, at_most, whole=False)} Gb/s"
    whole = bool(unit) and not name.startswith("avg")
    text = f"{label} {_range(above, at_most, whole)}"
    if unit == "slot":  # -1 stands for a full route
        route = columns.group_labels[group]
        if at_most is None:
            return f"{route} has room" if above is not None and above < 0 else text
        if at_most < 0:
            return f"{route} is full"
        return f"{text} (or it is full)" if above is None else text
    return text


def conditions(rule: Rule, scenario: Scenario, columns: FeatureTable) -> str:
    texts = (_condition(scenario, columns, *condition) for condition in rule["when"])
    return "; ".join(texts) or "Always"
