"""How policies reject and which routes they take; and how agents come to that in training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from xrlcore.attribution.choices import OWN
from xrlcore.pipeline.evidence.blocking import blocking_of
from xrlcore.pipeline.evidence.importance import at_checkpoints, rank_agreement, shares
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import standings
from xrlcore.pipeline.steps.results import Score
from xrlcore.pipeline.steps.table import MATURITY, SCORE, TRAIN
from xrlcore.plots.charts.compare import Measure, blocked, grid, lines, stacked
from xrlcore.plots.theme import VERDICT_COLOURS, VERDICT_LABELS, route_colour
from xrlcore.policies.registry import ANY_SLOT, FEWEST_HOPS, is_registered
from xrlcore.report.parts import Chart, Section, Table
from xrlcore.report.study.choices import Choices, waiting
from xrlcore.sim.features import route_label
from xrlcore.sim.records import VERDICTS
from xrlcore.text import listed, percent, plural, span

_TRAININGS = {
    "ppo": ("Learning curves", "training steps"),
    "search": ("The priced agent's search", "simulated requests"),
}
_NAMED_ROUTES = 5
_FEATURES_SHOWN = 12
_VERDICTS_MEAN = (
    "No room: no route fitted. Wrong route: one fitted, and the policy picked a full one. "
    "Declined: one fitted, and the policy rejected."
)


def _mix(scores: Sequence[Score]) -> dict[str, float]:
    return {name: fmean(score.verdicts[name] for score in scores) for name in VERDICTS}


def _avoidable(scores: Sequence[Score]) -> float:
    """The share of requests that were rejected although a route had room."""
    mix = _mix(scores)
    return mix["wrong_route"] + mix["declined"]


def _verdict_chart(name: str, scores: Mapping[str, Sequence[Score]], caption: str) -> Chart:
    rows = pd.DataFrame(
        {"label": label, "part": VERDICT_LABELS[verdict], "share": _mix(seeds)[verdict]}
        for label, seeds in scores.items()
        for verdict in VERDICTS[1:]
    )
    colours = {VERDICT_LABELS[verdict]: VERDICT_COLOURS[verdict] for verdict in VERDICTS}
    chart = stacked(rows, Measure("share", "Requests rejected"), colours)
    return Chart(name, chart, f"{caption} {_VERDICTS_MEAN}".strip())


def _verdicts(measured: Measurements, scores: dict[str, list[Score]]) -> Section:
    agents = [one for name in scores if measured.kind_of(name).training for one in scores[name]]
    worst = max(scores, key=lambda name: _avoidable(scores[name]))
    answer = "Every policy rejects only when no route has room."
    if _avoidable(scores[worst]):
        answer = (
            f"Rejecting although a route has room is commonest for {worst}, at "
            f"{percent(_avoidable(scores[worst]))} of requests."
        )
        if agents and (rejected := blocking_of(agents).mean):
            share = _mix(agents)["no_room"] / rejected
            answer = f"In {share:.2%} of the agents' rejections no route had room. {answer}"
    table = [
        {"Policy": name}
        | {
            VERDICT_LABELS[v]: percent(share) if share else "absent"
            for v, share in _mix(seeds).items()
        }
        for name, seeds in scores.items()
    ]
    caption = "Shares of all requests, as means over seeds. An absent verdict never occurred."
    parts = _verdict_chart("verdicts", scores, ""), Table("verdicts-table", table, caption)
    return Section("Verdicts", answer, parts)


def _route_use(measured: Measurements, scores: dict[str, list[Score]]) -> Section:
    use = {
        name: shares(np.mean([s.route_use for s in seeds], axis=0))
        for name, seeds in scores.items()
    }
    if not (use := {name: parts for name, parts in use.items() if parts.any()}):
        return Section("Route use", "No policy carries any request.")
    names = [*map(route_label, range(_NAMED_ROUTES)), "A later route"]
    rows = pd.DataFrame(
        {"label": name, "part": names[x], "share": share}
        for name, parts in use.items()
        for x, share in enumerate(np.bincount(np.arange(len(parts)).clip(max=_NAMED_ROUTES), parts))
    )
    colours = {name: route_colour(x) for x, name in enumerate(names)}
    own = [name for name in use if not is_registered(name)]
    named = dict.fromkeys([*measured.settings.definitions, *own, "ksp-ff"])
    first = [f"{name} {use[name][0]:.0%}" for name in named if name in use]
    first = first or [f"{name} {parts[0]:.0%}" for name, parts in use.items()]
    caption = "Which candidate carried each accepted request."
    if free := [name for name in use if measured.kind_of(name).freedom == ANY_SLOT]:
        caption += f" The routes of {listed(free)} are a longer list, ordered by hops."
    if FEWEST_HOPS in use:
        caption += f" Those of {FEWEST_HOPS} are the routes of fewest hops."
    chart = stacked(rows, Measure("share", "Requests carried"), colours)
    answer = f"The share of carried requests that take route 1: {listed(first)}."
    return Section("Route use", answer, [Chart("route-use", chart, caption)])


def decisions(measured: Measurements, choices: Choices) -> list[Section]:
    by_policy = measured.by_policy(SCORE)
    if not (scores := {found.policy: by_policy[found.policy] for found in standings(measured)}):
        return []
    return [_verdicts(measured, scores), _route_use(measured, scores)]


def learning(measured: Measurements, choices: Choices) -> list[Section]:
    points = pd.DataFrame(
        {"policy": agent.name, "seed": agent.seed, **point.model_dump()}
        for agent, curve in measured.of(TRAIN).items()
        for point in curve
    )
    if points.empty:
        return waiting("Learning curves", "learning curves")
    sections: list[Section] = []
    for training, (title, unit) in _TRAININGS.items():
        agents = [n for n in measured.by_policy(TRAIN) if measured.kind_of(n).training == training]
        if (rows := points[points["policy"].isin(agents)]).empty:
            continue
        ends = rows.groupby(["policy", "seed"]).blocking
        answer = (
            f"Over {rows['step'].max():,} {unit}, mean blocking goes from "
            f"{percent(ends.first().mean())} to {percent(ends.last().mean())}."
        )
        if training == "ppo" and measured.settings.recipe.starts_empty:
            answer += " The networks start empty, so blocking first rises as they fill."
        rival = next((one.rival for one in standings(measured) if one.policy in agents), None)
        chart = lines(
            rows,
            Measure("step", unit.capitalize(), "~s"),
            blocked(rows["blocking"].min(), rows["blocking"].max()),
            points=len(rows) < 40,
            across={rival.policy: rival.value.mean} if rival and rival.value.mean else None,
        )
        caption = "Each point is measured on one short stretch of traffic, the same for all."
        if training == "ppo":
            caption = (
                "One line for each seed. In training, agents draw their actions at random from "
                "their probabilities."
            )
            if decided := [name for name in agents if not measured.settings.samples(name)]:
                caption += f" Once trained, the likeliest is taken by {listed(decided)}."
        sections.append(
            Section(title, answer, [Chart(f"learning-{len(sections) + 1}", chart, caption)])
        )
    return sections


def _stage(step: int) -> str:
    return f"{step:,} steps" if step else "untrained"


def maturity(measured: Measurements, choices: Choices) -> list[Section]:
    if not (agents := measured.by_policy(MATURITY)):
        return []
    name = choices.policy_among(agents)
    stages = {_stage(seeds[0].step): seeds for seeds in zip(*agents[name], strict=False)}
    (first, young), (last, old) = (list(stages.items())[at] for at in (0, -1))
    answer = (
        f"{name} goes from blocking {percent(blocking_of(young).mean)} of requests ({first}) to "
        f"{percent(blocking_of(old).mean)} ({last}). "
    )
    if any(map(_avoidable, stages.values())):
        answer += (
            f"Those that it rejects although a route has room go from {percent(_avoidable(young))} "
            f"to {percent(_avoidable(old))}."
        )
    else:
        answer += "At no checkpoint does it reject a request for which a route has room."
    over = f"Means over {plural(len(old), 'seed')}, on the same requests."
    verdicts = Section(f"How {name} matures", answer, [_verdict_chart("maturity", stages, over)])

    labels = measured.columns.labels
    is_own = choices.family_in(measured) == OWN
    weight = {_stage(step): parts for step, parts in at_checkpoints(measured, name, is_own).items()}
    if not (weight := {stage: parts for stage, parts in weight.items() if parts.any()}):
        return [verdicts]
    early = next((stage for stage in weight if stage != _stage(0)), first)
    late = list(weight)[-1]
    shown = np.argsort(-np.max(list(weight.values()), axis=0))[:_FEATURES_SHOWN]
    rows = pd.DataFrame(
        {"label": labels[at], "column": stage, "share": parts[at], "text": f"{parts[at]:.0%}"}
        for at in sorted(shown, key=lambda at: -weight[late][at])
        for stage, parts in weight.items()
    )
    answer = f"At {late}, {name} leans most on “{labels[weight[late].argmax()]}”."
    if early != late:
        top = weight[early].argmax()
        before = "the same" if top == weight[late].argmax() else f"“{labels[top]}”"
        answer += (
            f" At {early} it was {before}; the two rankings correlate "
            f"at {rank_agreement(weight[early], weight[late]) or 0:.2f}."
        )
    accuracy = span((seed.accuracy for seeds in stages.values() for seed in seeds), ".0%")
    source = f"one small Random Forest a checkpoint, which matches {accuracy} of its actions"
    if is_own:
        source = "the Shapley values of the checkpoint's own probabilities"
    caption = f"The strongest features' shares of all SHAP at a checkpoint. From {source}."
    chart = grid(rows, Measure("share", "Share"), (None, "Checkpoint"))
    return [
        verdicts,
        Section(f"What {name} looks at", answer, [Chart("maturity-importance", chart, caption)]),
    ]
