"""An assessment: for each finding, its answer in words and then the evidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from xrlcore.assessment import findings, text
from xrlcore.assessment.assessment import Assessment, Paired
from xrlcore.assessment.findings import Finding, worst_first
from xrlcore.assessment.trials import USUAL, Condition
from xrlcore.intervals import Interval
from xrlcore.pipeline.runs import Run
from xrlcore.plots.charts import assessment as plots
from xrlcore.report.parts import Drawing, Part, Section, Table
from xrlcore.report.render import render
from xrlcore.text import bounds, percent, some

_ROWS = 10  # of the worst, in a chart or a table
_MATRIX_NODES = 20
_RIVALS = 5


def section(assessment: Assessment, finding: Finding, target: float) -> Section:
    evidence = _EVIDENCE.get(finding.name)
    return Section(
        text.QUESTIONS[finding.name].title,
        text.sentence(assessment, finding, target),
        evidence(assessment, target) if evidence else [],
    )


def assessment_page(run: Run, assessment: Assessment, target: float) -> str:
    """One offline page: the findings, and the first picture of each."""
    found = findings.findings(assessment, target)
    return render(
        "assessment.html",
        policy=assessment.policy,
        setting=text.setting(run),
        target=text.target_text(target),
        method=text.method(assessment),
        findings=[
            {
                "passed": finding.passed,
                "verdict": text.VERDICTS[finding.passed],
                "section": section(assessment, finding, target),
                "command": finding.command(run),
            }
            for finding in found
        ],
    )


def _row(label: str, interval: Interval, baseline: float | None = None) -> dict[str, object]:
    row = {"label": label, "blocking": interval.mean, "low": interval.low, "high": interval.high}
    return row if baseline is None else row | {"baseline": baseline}


def _bars(
    name: str,
    assessment: Assessment,
    target: float,
    rows: Sequence[dict[str, object]],
    caption: str,
) -> Drawing:
    baseline = assessment.baseline if "baseline" in rows[0] else None
    draw = partial(plots.against_target, pd.DataFrame(rows), target, assessment.policy, baseline)
    return Drawing(name, draw, caption)


def _cells(assessment: Assessment, interval: Interval, baseline: float) -> dict[str, str]:
    return {
        "Rejected": percent(interval.mean),
        "Interval": bounds(interval),
        f"By {assessment.baseline}": percent(baseline),
    }


def _pairs(assessment: Assessment, target: float) -> list[Part]:
    runner, (own, baseline) = assessment.runner, assessment.usual
    labels = runner.scenario.topology.labels
    pairs = sorted(own.groups["pairs"], key=lambda pair: -pair.low)
    ends = runner.pairs.ends[[pair.key for pair in pairs]].tolist()
    involved = list(dict.fromkeys(node for both in ends for node in both))
    nodes = set(involved[:_MATRIX_NODES])
    cells = pd.DataFrame(
        {"a": labels[a], "b": labels[b], "requests": pair.offered}
        | _row(text.pair_label(runner, pair.key), pair.interval)
        for pair, (a, b) in zip(pairs, ends, strict=True)
        if a in nodes and b in nodes
    )
    caption = "Percent rejected between two nodes, either way, where it is clearly over the target."
    if len(involved) > len(nodes):
        caption += f" These are the {len(nodes)} nodes of the worst pairs."
    matrix = partial(plots.pair_matrix, cells, [labels[node] for node in sorted(nodes)], target)
    rates = [
        _row(text.bit_rate_label(runner, ours.key), ours.interval, theirs.interval.mean)
        for ours, theirs in zip(own.groups["bit_rates"], baseline.groups["bit_rates"], strict=True)
    ]
    table = [
        {"Between": text.pair_label(runner, pair.key), "Requests": f"{pair.offered:,}"}
        | _cells(assessment, pair.interval, baseline.group("pairs", pair.key).interval.mean)
        for pair in pairs[:_ROWS]
    ]
    return [
        Drawing("pair-matrix", matrix, caption),
        _bars("bit-rates", assessment, target, rates, "A higher bit rate needs more slots."),
        Table("worst-pairs", table, "The worst pairs, by the lower end of their intervals."),
    ]


def _condition_rows(
    assessment: Assessment, tallies: Mapping[Condition, Paired], shown: Sequence[Condition]
) -> list[dict[str, object]]:
    usual = assessment.usual
    intervals = {USUAL: usual.own.interval(), **findings.intervals(tallies)}
    tallies = {USUAL: usual, **tallies}
    return [
        _row(
            text.condition_label(assessment.runner, at),
            intervals[at],
            tallies[at].baseline.blocking,
        )
        for at in (USUAL, *shown)
    ]


def _cuts(assessment: Assessment, target: float) -> list[Part]:
    cuts = assessment.cuts or {}
    order, intervals = worst_first(cuts), findings.intervals(cuts)
    table = []
    for condition in order:
        assert condition.cut is not None
        restored = findings.restored(assessment, condition.cut)
        own, other = ("none dropped" if share is None else f"{share:.0%}" for share in restored)
        table.append(
            {"Link cut": text.condition_label(assessment.runner, condition)}
            | _cells(assessment, intervals[condition], cuts[condition].baseline.blocking)
            | {"Restored": own, f"Restored by {assessment.baseline}": other}
        )
    rows = _condition_rows(assessment, cuts, order[:_ROWS])
    caption = "The worst cuts. The link stays down, and each pair keeps its candidate routes."
    restoration = "Restored: the dropped lightpaths that are placed when offered again at once."
    return [
        _bars("cuts", assessment, target, rows, caption),
        Table("every-cut", table, restoration),
    ]


def _traffic(assessment: Assessment, target: float) -> list[Part]:
    if assessment.runner.trace:
        return [_over_time(assessment, target)]
    changes = assessment.changes or {}
    loads = [condition for condition in changes if condition.surge is None]
    surges = [condition for condition in worst_first(changes) if condition.surge is not None]
    rows = _condition_rows(assessment, changes, [*loads, *surges[: _ROWS - len(loads)]])
    caption = "The load changed, and the worst nodes with their traffic doubled. No retraining."
    return [_bars("traffic", assessment, target, rows, caption)]


def _over_time(assessment: Assessment, target: float) -> Drawing:
    runner, names = assessment.runner, (assessment.policy, assessment.baseline)
    assert runner.trace
    rows = pd.DataFrame(
        {"policy": name, "period": key + 1, "requests": offered, "blocking": lost / offered}
        for name, tally in zip(names, assessment.usual, strict=True)
        for key, offered, lost, *_ in tally.groups["periods"]
    )
    length = runner.trace.time_text(runner.periods.length)
    unit = "Hour" if runner.periods.are_hours else f"Part of the trace, of {length} each"
    draw = partial(plots.over_time, rows, target, *names, unit)
    return Drawing("over-time", draw, "Counted from the trace's first request.")


def _best_policy(assessment: Assessment, target: float) -> list[Part]:
    assert assessment.rivals
    assert assessment.unfragmented
    tallies = dict(list(assessment.rivals.tallies.items())[:_RIVALS])
    tallies[assessment.policy] = assessment.usual.own
    ranked = sorted(tallies.items(), key=lambda item: item[1].blocking)
    rows = [_row(name, tally.interval()) for name, tally in ranked]
    rows.insert(0, _row("Without fragmentation", assessment.unfragmented.interval()))
    caption = (
        "The best policies at hand, on the same fibres. Without fragmentation, a router counts "
        "only each link's free slots, wherever they lie: an estimate, not a bound."
    )
    if left_out := assessment.rivals.left_out:
        caption += f" Too slow or unable to run here: {some(left_out)}."
    return [_bars("policies", assessment, target, rows, caption)]


_EVIDENCE: dict[str, Callable[[Assessment, float], list[Part]]] = {
    "pairs": _pairs,
    "cuts": _cuts,
    "traffic": _traffic,
    "best_policy": _best_policy,
}
