"""Which features matter to each policy, and whether variants really differ."""

from __future__ import annotations

import numpy as np
import pandas as pd

from xrlcore.attribution.choices import FAMILIES
from xrlcore.pipeline.evidence import importance as sizes
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.seeds import Contrast, contrasts
from xrlcore.pipeline.steps.table import EXPLAIN
from xrlcore.plots.compare import Measure, grouped_bars, strips
from xrlcore.plots.theme import NEUTRAL, TOWARDS
from xrlcore.report.parts import Chart, Section
from xrlcore.report.sections.parts import TARGET_MEANINGS, Choices, columns, listed, waiting
from xrlcore.sim.records import Array

_MOST_FEATURES = 43  # all of them up to k = 8
_KINDS = {"Two seeds of one variant": NEUTRAL, "Two variants": TOWARDS}
_AXES = {
    "importance": "Share of feature importance that moves",
    "route use": "Share of carried requests that moves to another route",
    "blocking": "Difference in blocking",
}
_READINGS = {
    "variant": "The variant matters",
    "seed": "The seed is enough to account for it",
    "unclear": "These seeds cannot tell whether the variant matters",
}


def _bars(seeds: dict[str, list[Array]], labels: list[str], name: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"label": label, "policy": policy} | columns(interval, name)
        for policy, values in seeds.items()
        for label, interval in zip(labels, sizes.over_seeds(values), strict=True)
    )


def importance(measured: Measurements, choices: Choices) -> list[Section]:
    title, family, table = "Feature importance", choices.family_in(measured), measured.columns
    if not (summaries := measured.by_policy(EXPLAIN)):
        return waiting(title, "SHAP values")
    seeds = {
        name: [sizes.sizes(summary, choices.target, family) for summary in found]
        for name, found in summaries.items()
    }
    if not (seeds := {name: found for name, found in seeds.items() if np.any(found)}):
        return [Section(title, "Each policy always does one thing, so no feature matters.")]
    scaled = {name: list(map(sizes.of_largest, found)) for name, found in seeds.items()}
    rows = _bars(scaled, table.labels, "importance")
    rows["feature"] = [f"{at}: {name}" for at, name in enumerate(table.names)] * len(seeds)
    leaders = rows.loc[rows.groupby("policy", sort=False).importance.idxmax()]
    led = leaders.groupby("label", sort=False).policy.agg(list).items()
    answer = (
        f"The strongest feature is {'; '.join(f'“{at}” for {listed(who)}' for at, who in led)}."
    )
    has_seeds = any(len(found) > 1 for found in seeds.values())
    whiskers = (
        "Whiskers are 95% intervals over training seeds."
        if has_seeds
        else "With one seed, a difference between agents may be luck."
    )
    caption = (
        "The paper's Fig. 2: mean |SHAP| over all classes, as a part of each agent's largest. All "
        f"from {FAMILIES[family]}, imitating {TARGET_MEANINGS[choices.target]}. {whiskers}"
    )
    if len(table) > _MOST_FEATURES:
        strongest = rows.groupby("label").importance.max().nlargest(_MOST_FEATURES).index
        rows = rows[rows["label"].isin(strongest)]
        caption += f" Only the {_MOST_FEATURES} strongest features are shown."
    chart = grouped_bars(rows, Measure("importance", "Normalised importance", ".1f"))

    routes = {
        name: [sizes.shares(np.bincount(table.groups, s)) for s in found]
        for name, found in seeds.items()
    }
    first = [f"{np.mean(found, axis=0)[1]:.0%} for {name}" for name, found in routes.items()]
    summed = grouped_bars(
        _bars(routes, table.group_labels, "share"), Measure("share", "Share of importance")
    )
    how = (
        f"Features that say the same thing share credit arbitrarily; sums are steadier. {whiskers}"
    )
    return [
        Section(title, answer, [Chart("importance", chart, caption)]),
        Section(
            "Summed by route",
            f"Route 1's share of all importance is {listed(first)}.",
            [Chart("importance-by-route", summed, how)],
        ),
    ]


def _contrast(measure: str, found: Contrast, note: str) -> Section:
    same, different = _KINDS
    rows = pd.DataFrame(
        {
            "label": f"{a.name}, other seed" if a.name == b.name else f"{a.name} against {b.name}",
            "part": same if a.name == b.name else different,
            "agents": f"{a.folder} and {b.folder}",
            "distance": distance,
        }
        for a, b, distance in sorted(found.pairs, key=lambda p: p.first.name != p.second.name)
    )
    unit = ".3f" if measure == "blocking" else ".1f"
    variants, seeds = (
        f"{100 * gap:{unit}}" for gap in (found.between_variants, found.between_seeds)
    )
    larger = "more than" if found.between_variants > found.between_seeds else "no more than"
    answer = (
        f"In {measure}, two variants differ {larger} two seeds of one variant do: by {variants} "
        f"against {seeds} percentage points. {_READINGS[found.verdict]} (p = {found.p_value:.2g})."
    )
    caption = f"A dot is a pair of agents, and a tick their mean. {note}"
    chart = Chart(
        f"seeds-{measure.replace(' ', '-')}",
        strips(rows, Measure("distance", _AXES[measure]), _KINDS),
        caption,
    )
    return Section(f"Seeds against variants: {measure}", answer, [chart])


def seeds(measured: Measurements, choices: Choices) -> list[Section]:
    family = choices.family_in(measured)
    if not (found := contrasts(measured, choices.target, family)):
        answer = (
            "It takes at least two variants with two seeds each to tell a variant's effect from a "
            "seed's luck. Run the study with “--seeds 3”, or set Seeds on the Studies page."
        )
        return [Section("Seeds against variants", answer)]
    notes = {
        "importance": f"From {FAMILIES[family]}, imitating {TARGET_MEANINGS[choices.target]}.",
        "route use": "p is the chance of so large a gap if the variant made no difference.",
        "blocking": "allowed and penalized are paid alike but for scale and shift, so they have "
        "the same best policy. Training shifts rewards so that accepting earns 0, which leaves "
        "only the scale between them.",
    }
    return [_contrast(measure, result, notes[measure]) for measure, result in found.items()]
