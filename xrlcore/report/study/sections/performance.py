"""Who blocks least, what that earns, and how much load each policy carries."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from xrlcore.intervals import Interval
from xrlcore.pipeline.evidence.blocking import episode_reward, load_points
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rivals import (
    Standing,
    leaders,
    load_standings,
    route_list_effect,
    standings,
)
from xrlcore.pipeline.steps.results import TARGET_BLOCKING
from xrlcore.pipeline.steps.table import LOADS, SCORE, TRAIN
from xrlcore.plots.charts.compare import Measure, blocked, dots, lines
from xrlcore.policies.registry import ANY_SLOT, HEURISTICS
from xrlcore.report.parts import Chart, Part, Section, Table
from xrlcore.report.study.choices import HOW_TO_RUN, Choices, waiting
from xrlcore.report.study.headlines import route_list_sentence
from xrlcore.sim.scenario import EPISODE_REQUESTS
from xrlcore.text import bounds, listed, percent, plural

_INTERVALS = "95% intervals, over traffic and, where there are several, training seeds"


def _columns(interval: Interval, name: str) -> dict[str, float]:
    """An interval as a chart's columns."""
    return {name: interval.mean, "low": interval.low, "high": interval.high}


def _label(standing: Standing) -> str:
    is_free = standing.freedom == ANY_SLOT
    return f"{standing.policy} (more routes, any slot)" if is_free else standing.policy


def _fairness(measured: Measurements, everyone: list[Standing]) -> list[str]:
    if not (free := [one.policy for one in everyone if one.freedom == ANY_SLOT]):
        return []
    return [
        f"Not a like-for-like contest with the rest: {listed(free)} can use more routes and any "
        f"slot, while the others take the first fit on {plural(measured.scenario.k, 'route')}."
    ]


def _against_rival(own: Standing) -> str:
    if own.rival is None:
        return ""
    if not own.is_clear:
        return f"no clear difference from {own.rival.policy}"
    if own.change is None:
        return f"more than {own.rival.policy}"
    if own.change >= 2:
        return f"{1 + own.change:,.1f} times as much as {own.rival.policy}"
    size = f"{abs(own.change):.0%}" if abs(own.change) >= 0.1 else f"{abs(own.change):.1%}"
    return f"{size} {'less' if own.change < 0 else 'more'} than {own.rival.policy}"


def _answer(
    everyone: list[Standing], says: Callable[[float], str], show: Callable[[float], str]
) -> str:
    """A sentence on the best first-fit policy, and one on the best of those free to do more.

    `says` words the policy's figure, and `show` its rival's.
    """
    sentences = []
    for leader in leaders(everyone):
        peers = [one.policy for one in everyone if one.freedom == leader.freedom]
        has_several = len(HEURISTICS.keys() & peers) > 1
        text = f"With {leader.freedom}, {leader.policy} {says(leader.value.mean)}"
        if leader.rival:
            best = ", the best such heuristic" if has_several else ""
            text += f": {_against_rival(leader)} ({show(leader.rival.value.mean)}){best}"
        elif len(peers) > 1:
            text += f", the best of {len(peers)}"
        sentences.append(f"{text}.")
    return " ".join(sentences)


def _blocking_answer(everyone: list[Standing]) -> str:
    if not any(standing.value.mean for standing in everyone):
        return "No policy blocks a single request at this load."
    return _answer(everyone, lambda rate: f"blocks {percent(rate)} of requests", percent)


def blocking(measured: Measurements, choices: Choices) -> list[Section]:
    if not (everyone := standings(measured)):
        return waiting("Blocking", "blocking figures")
    scores = measured.by_policy(SCORE)
    rows = pd.DataFrame(
        {"label": _label(s), "policy": s.policy, "text": percent(s.value.mean)}
        | _columns(s.value, "blocking")
        for s in everyone
    )
    chart = dots(rows, blocked(rows["low"].min(), rows["high"].max()))
    caption = (
        f"Left is better. Every policy met the same {measured.settings.requests:,} unseen "
        f"requests at {measured.scenario.load:g} Erlang. Whiskers are {_INTERVALS}."
    )
    table = [
        {
            "Policy": s.policy,
            "What it is": measured.kind_of(s.policy).description,
            "Seeds": str(s.seeds) if s.seeds > 1 or s.policy in measured.by_policy(TRAIN) else "",
            "Blocking": percent(s.value.mean),
            "95% interval": bounds(s.value),
            "Of bit rate": percent(sum(x.bitrate_blocking for x in scores[s.policy]) / s.seeds),
            "Against its best heuristic": _against_rival(s),
        }
        for s in everyone
    ]
    used = [column for column in table[0] if any(row[column] for row in table)]
    table = [{column: row[column] for column in used} for row in table]
    has_agents = measured.of(TRAIN) or scores.keys() - HEURISTICS.keys()
    untrained = [] if has_agents else [f"No agent is trained here yet. {HOW_TO_RUN}"]
    effect = route_list_effect(measured)
    parts: list[Part] = [
        Chart("blocking", chart, caption),
        *([route_list_sentence(effect)] if effect else []),
        *_fairness(measured, everyone),
        *untrained,
        Table(
            "blocking-table", table, "A difference is clear if its paired interval leaves out 0."
        ),
    ]
    return [Section("Blocking", _blocking_answer(everyone), parts)]


def rewards(measured: Measurements, choices: Choices) -> list[Section]:
    scores = measured.by_policy(SCORE)
    variants = [one for one in measured.settings.definitions.values() if one.name in scores]
    variants = [one for one in variants if isinstance(one.reward, dict)]  # by verdict
    if not variants:
        return []
    earned = [f"{one.name} earns {episode_reward(scores[one.name], one):.0f}" for one in variants]
    # Variants with the same rewards share a column.
    paid_as = {
        f"Paid as {listed([one.name for one in variants if one.reward == variant.reward])}": variant
        for variant in variants
    }
    table = [
        {"Policy": s.policy}
        | {name: f"{episode_reward(scores[s.policy], one):.1f}" for name, one in paid_as.items()}
        for s in standings(measured)
    ]
    answer = f"In an episode of {EPISODE_REQUESTS:,} requests, {listed(earned)}."
    caption = "Each column pays the same decisions by another reward, so compare within a column."
    return [Section("Episode reward", answer, [Table("episode-reward", table, caption)])]


def _erlang(load: float) -> str:
    return f"{load:,.0f}" if load >= 100 else f"{load:.3g}"


def load(measured: Measurements, choices: Choices) -> list[Section]:
    if not (curves := measured.by_policy(LOADS)):
        return waiting("Blocking against load", "load curves")
    everyone = load_standings(measured)
    rows = pd.DataFrame(
        {"policy": name, "load": at} | _columns(interval, "blocking")
        for name, seeds in curves.items()
        for at, interval in load_points(seeds).items()
    )
    # A log axis has no 0, and a handful of rejections is no estimate.
    rows = rows[rows["blocking"] >= TARGET_BLOCKING / 100]
    rows = rows.assign(low=rows["low"].clip(lower=TARGET_BLOCKING / 100))
    scenario, parts = measured.scenario, []
    mark = f"{'Trained at' if measured.of(TRAIN) else 'This scenario:'} {scenario.load:g} Erlang"
    if len(rows):
        chart = lines(
            rows,
            Measure("load", "Load (Erlang, log scale)", ",.3~r", "log"),
            Measure("blocking", "Requests blocked (log scale)", scale="log"),
            across={"1% blocking": TARGET_BLOCKING},
            upright={mark: scenario.load},
        )
        caption = (
            "Further right is better. At a load, policies meet the same traffic; agents are not "
            f"retrained for it. Bands are {_INTERVALS}. Points under 0.01% are left out."
        )
        parts.append(Chart("load", chart, caption))
    column = "Load at 1% blocking (Erlang)"
    rated = {one.policy for one in everyone}
    table = [
        {
            "Policy": _label(s),
            column: _erlang(s.value.mean),
            "95% interval": bounds(s.value, _erlang),
        }
        for s in everyone
    ]
    table += [
        {"Policy": name, column: "no load gives 1%", "95% interval": ""}
        for name in curves
        if name not in rated
    ]
    caption = "Read off each curve, between the two loads that enclose 1%."
    if scenario.truncate_holding:
        real = scenario.real_load / scenario.load
        caption += f" Holding times are truncated, so the real load is {real:.2f} of these."
    rest: list[Part] = [*_fairness(measured, everyone), Table("carried-load", table, caption)]
    answer = _answer(everyone, lambda at: f"carries {_erlang(at)} Erlang at 1% blocking", _erlang)
    answer = answer or "No load gives any policy 1% blocking here."
    return [Section("Blocking against load", answer, [*parts, *rest])]
