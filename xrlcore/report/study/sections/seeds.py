"""Whether variants differ by more than two trainings of one variant do."""

from __future__ import annotations

import pandas as pd

from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.seeds import Contrast, contrasts
from xrlcore.pipeline.steps.table import SCORE
from xrlcore.plots.charts.compare import Measure, strips
from xrlcore.plots.theme import NEUTRAL, TOWARDS
from xrlcore.report.parts import Chart, Section, Table
from xrlcore.report.study.choices import Choices
from xrlcore.text import listed

_KINDS = {"Two seeds of one variant": NEUTRAL, "Two variants": TOWARDS}
_AXES = {
    "blocking": "Difference in blocking",
    "route use": "Share of carried requests that moves to another route",
    "importance": "Share of feature importance that moves",
}
_NAMES = {"importance": "how they weigh the features"}
_CONCLUSIONS = {
    "variant": "The variant matters",
    "seed": "The seed is enough to account for it",
    "unclear": "These seeds cannot tell",
}
_P_VALUE = "p is the chance of so large a gap if the variant made no difference."


def _points(measure: str, distance: float) -> str:
    return f"{100 * distance:.3f}" if measure == "blocking" else f"{100 * distance:.1f}"


def _answer(found: dict[str, Contrast]) -> str:
    differ, alike, unclear = (
        [_NAMES.get(measure, measure) for measure in found if found[measure].verdict == verdict]
        for verdict in _CONCLUSIONS
    )
    sentences = []
    if differ:
        sentences.append(f"The variants really differ in {listed(differ)}.")
    if alike:
        sentences.append(
            f"In {listed(alike)}, the variants differ no more than two trainings of one do."
        )
    if unclear:
        sentences.append(f"These seeds cannot tell whether they differ in {listed(unclear)}.")
    return " ".join(sentences)


def _contrasts(measured: Measurements, choices: Choices) -> dict[str, Contrast]:
    found = contrasts(measured, choices.target, choices.family_in(measured))
    return {measure: found[measure] for measure in _AXES if measure in found}


def variants_differ(measured: Measurements, choices: Choices) -> list[Section]:
    title = "Do the variants really differ?"
    if len(measured.settings.definitions.keys() & measured.by_policy(SCORE).keys()) < 2:
        return []
    if not (found := _contrasts(measured, choices)):
        answer = "With one seed a variant, we cannot tell whether the variants really differ."
        advice = "Run the study with “--seeds 3”, or set Seeds on the Studies page."
        return [Section(title, answer, [advice])]
    table = [
        {
            "In": measure,
            "Between variants": _points(measure, contrast.between_variants),
            "Between seeds of one": _points(measure, contrast.between_seeds),
            "p": f"{contrast.p_value:.2g}",
            "Reading": _CONCLUSIONS[contrast.verdict],
        }
        for measure, contrast in found.items()
    ]
    caption = f"Mean differences between two agents, in percentage points. {_P_VALUE}"
    if "importance" in found:
        caption += f" {choices.source_in(measured)}"
    return [Section(title, _answer(found), [Table("variants-differ", table, caption)])]


def _pairs(measure: str, found: Contrast, note: str) -> Section:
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
    answer = (
        f"In {measure}, two variants differ by {_points(measure, found.between_variants)} "
        f"percentage points, and two seeds of one by {_points(measure, found.between_seeds)}. "
        f"{_CONCLUSIONS[found.verdict]} (p = {found.p_value:.2g})."
    )
    chart = Chart(
        f"seeds-{measure.replace(' ', '-')}",
        strips(rows, Measure("distance", _AXES[measure]), _KINDS),
        f"A dot is a pair of agents, and a tick their mean. {note}",
    )
    return Section(f"Seeds against variants: {measure}", answer, [chart])


def pairs(measured: Measurements, choices: Choices) -> list[Section]:
    notes = {"importance": choices.source_in(measured)}
    return [
        _pairs(measure, found, notes.get(measure, _P_VALUE))
        for measure, found in _contrasts(measured, choices).items()
    ]
