"""One decision as one offline page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.forks import has_choice
from xrlcore.diagnosis.text import blockers, costs, forks, opinions, remedies, routes
from xrlcore.diagnosis.text.reasons import NO_ROOM_REASONS, contrast, reasons, shapley_caption
from xrlcore.diagnosis.text.what_if import early_note, what_if_sentence
from xrlcore.plots import miss
from xrlcore.plots.attribution import feature_pushes, force_plot
from xrlcore.plots.cost_charts import options_chart
from xrlcore.plots.effects import reasons_chart
from xrlcore.report.render import render
from xrlcore.sim.features import action_labels

if TYPE_CHECKING:
    import altair as alt


def decision_page(findings: Findings) -> str:
    """The page holds whichever of the slow findings are there."""
    run, moment = findings.diagnosis.run, findings.diagnosis.moment
    return render(
        "decision.html",
        findings=findings,
        notes=list(filter(None, [what_if_sentence(run, moment.number), early_note(run)])),
        sentences=list(filter(None, _sentences(findings))),
        charts=_charts(findings),
        had_choice=has_choice(moment),
        **{
            name: value
            for module in (blockers, costs, forks, opinions, remedies, routes)
            for name, value in vars(module).items()
            if name[0] != "_"
        },
        miss=miss,
    )


def _sentences(findings: Findings) -> Iterator[str]:
    moment = findings.diagnosis.moment
    if findings.costs:
        yield findings.costs.sentence()
    if findings.groups:
        yield reasons(moment, findings.groups).sentence
        yield NO_ROOM_REASONS * (moment.verdict == "no_room")
        yield contrast(moment, findings.groups)
    if findings.surrogate:
        yield findings.surrogate.agreement


def _charts(findings: Findings) -> Iterator[tuple[alt.LayerChart, str]]:
    moment, surrogate = findings.diagnosis.moment, findings.surrogate
    if findings.costs and findings.costs.chosen:
        yield options_chart(findings.costs), "What each option cost. The shortest bar wins."
    for players, values in (("route", findings.groups), ("feature", findings.features)):
        if values:
            caption = shapley_caption(values)
            yield reasons_chart(reasons(moment, values)), f"By {players}. {caption}"
    if surrogate:
        base, pushes = surrogate.towards(surrogate.predicted)
        name = action_labels(surrogate.k)[surrogate.predicted]
        rows = feature_pushes(moment, pushes)
        caption = f"The surrogate's force plot. Red pushes towards “{name}”, blue away."
        yield force_plot(base, rows, f"Score for “{name}” ({surrogate.unit})"), caption
