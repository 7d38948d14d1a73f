"""Which features matter to each policy."""

from __future__ import annotations

import numpy as np
import pandas as pd

from xrlcore.pipeline.evidence import importance as sizes
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import EXPLAIN, SHAPLEY
from xrlcore.plots.charts.compare import Measure, grouped_bars
from xrlcore.report.parts import Chart, Section
from xrlcore.report.study.choices import Choices, waiting
from xrlcore.sim.records import Array
from xrlcore.text import listed

_MOST_FEATURES = 43  # all of them up to k = 8


def _by_seed(measured: Measurements, choices: Choices) -> dict[str, list[Array]]:
    """Each feature's importance, for the policies that do more than one thing."""
    seeds: dict[str, list[Array]] = {}
    importances = sizes.importances(measured, choices.target, choices.family_in(measured))
    for subject, values in importances.items():
        seeds.setdefault(subject.name, []).append(values)
    return {name: found for name, found in seeds.items() if np.any(found)}


def _rows(seeds: dict[str, list[Array]], labels: list[str], column: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"label": label, "policy": policy, "seed": seed, column: value}
        for policy, found in seeds.items()
        for seed, values in enumerate(found)
        for label, value in zip(labels, values, strict=True)
    )


def _seeds_note(rows: pd.DataFrame) -> str:
    if rows["seed"].any():
        return "A dot is a training seed, and a bar their mean."
    return "With one seed, a difference between agents may be luck."


def importance(measured: Measurements, choices: Choices) -> list[Section]:
    title, features = "Feature importance", measured.columns
    if not measured.of(EXPLAIN) and not measured.of(SHAPLEY):
        return waiting(title, "SHAP values")
    if not (seeds := _by_seed(measured, choices)):
        return [Section(title, "Each policy always does one thing, so no feature matters.")]
    scaled = {name: list(map(sizes.of_largest, found)) for name, found in seeds.items()}
    rows = _rows(scaled, features.labels, "importance")
    rows["feature"] = rows["label"].map(dict(zip(features.labels, features.names, strict=True)))
    led: dict[str, list[str]] = {}
    for name, found in scaled.items():
        led.setdefault(features.labels[np.mean(found, axis=0).argmax()], []).append(name)
    leaders = "; ".join(f"“{label}” for {listed(names)}" for label, names in led.items())
    caption = (
        "Mean |SHAP| over all actions, as a part of each agent's largest (the paper's Fig. 2). "
        f"{choices.source_in(measured)} {_seeds_note(rows)}"
    )
    if len(features) > _MOST_FEATURES:
        strongest = rows.groupby("label")["importance"].max().nlargest(_MOST_FEATURES).index
        rows = rows[rows["label"].isin(strongest)]
        caption += f" Only the {_MOST_FEATURES} strongest features are shown."
    chart = grouped_bars(rows, Measure("importance", "Normalised importance", ".1f"))
    answer = f"The strongest feature is {leaders}."
    return [Section(title, answer, [Chart("importance", chart, caption)])]


def by_route(measured: Measurements, choices: Choices) -> list[Section]:
    features = measured.columns
    routes = {
        name: [sizes.shares(np.bincount(features.groups, values)) for values in found]
        for name, found in _by_seed(measured, choices).items()
    }
    if not routes:
        return []
    first = [f"{np.mean(found, axis=0)[1]:.0%} for {name}" for name, found in routes.items()]
    rows = _rows(routes, features.group_labels, "share")
    caption = "Features that say the same thing share credit arbitrarily; sums are steadier."
    chart = grouped_bars(rows, Measure("share", "Share of importance"))
    parts = [Chart("importance-by-route", chart, f"{caption} {_seeds_note(rows)}")]
    answer = f"Route 1's share of all importance is {listed(first)}."
    return [Section("Summed by route", answer, parts)]
