"""Who blocks least, what that earns, and how much load each policy carries."""

from __future__ import annotations

import pandas as pd

from xrlcore.pipeline.evidence.blocking import (
    FREE_POLICIES,
    Standing,
    carried_load,
    episode_reward,
    load_points,
    standings,
)
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.loads import TARGET_BLOCKING
from xrlcore.plots.compare import Measure, blocked, dots, lines
from xrlcore.policies.registry import DESCRIPTIONS, FIRST_FIT_HEURISTICS, HEURISTICS, VARIANTS
from xrlcore.report.parts import Chart, Part, Section, Table
from xrlcore.report.sections.parts import HOW_TO_RUN, Choices, bounds, columns, listed, waiting
from xrlcore.sim.scenario import EPISODE_REQUESTS
from xrlcore.text import percent, plural

_INTERVALS = "95% intervals, over traffic and, where there are several, training seeds"


def _label(policy: str) -> str:
    return f"{policy} (more routes, any slot)" if policy in FREE_POLICIES else policy


def _fairness(measured: Measurements, step: str) -> list[str]:
    free = [name for name in FREE_POLICIES if name in measured.by_policy(step)]
    routes = plural(measured.scenario.k, "route")
    text = (
        f"Not a like-for-like contest with the rest: {listed(free or [''])} can use more routes "
        f"and any slot, while the others take the first fit on {routes}."
    )
    return [text] if free else []


def _against_rival(own: Standing, everyone: list[Standing]) -> str:
    rival = next((other for other in everyone if other.policy == own.rival), None)
    if rival is None or own.difference is None:
        return ""
    if not own.difference.excludes_zero:
        return f"no clear difference from {rival.policy}"
    if not rival.blocking.mean:
        return f"more than {rival.policy}, which blocks none"
    change = own.difference.mean / rival.blocking.mean
    return f"{abs(change):.0%} {'less' if change < 0 else 'more'} than {rival.policy}"


def _blocking_answer(everyone: list[Standing]) -> str:
    if not any(standing.blocking.mean for standing in everyone):
        return "No policy blocks a single request at this load. The Load view shows where they do."
    sentences, means = [], {standing.policy: standing.blocking.mean for standing in everyone}
    for is_free in (False, True):
        group = [s for s in everyone if (s.policy in FREE_POLICIES) == is_free]
        opening = "With more routes and any slot" if is_free else "With first fit"
        if best := next((s for s in group if s.rival), None):
            sentences.append(
                f"{opening}, {best.policy} blocks {percent(best.blocking.mean)} of requests: "
                f"{_against_rival(best, everyone)} ({percent(means[best.rival or ''])})"
                f"{'' if is_free else ', the best such heuristic'}."
            )
        elif group:
            least = "" if len(group) == 1 else " least,"
            first = group[0]
            sentences.append(
                f"{opening}, {first.policy} blocks{least} {percent(first.blocking.mean)}."
            )
    return " ".join(sentences)


def blocking(measured: Measurements, choices: Choices) -> list[Section]:
    if not (everyone := standings(measured)):
        return waiting("Blocking", "blocking figures")
    scores = measured.by_policy("score")
    rows = pd.DataFrame(
        {"label": _label(s.policy), "policy": s.policy, "text": percent(s.blocking.mean)}
        | columns(s.blocking, "blocking")
        for s in everyone
    )
    chart = dots(rows, blocked(rows["low"].min(), rows["high"].max()))
    caption = (
        f"Left is better. Every policy met the same {measured.requests:,} unseen requests at "
        f"{measured.scenario.load:g} Erlang. Whiskers are {_INTERVALS}."
    )
    table = [
        {
            "Policy": s.policy,
            "What it is": DESCRIPTIONS.get(s.policy, "your own policy"),
            "Seeds": str(s.seeds) if s.policy in measured.by_policy("train") else "",
            "Blocking": percent(s.blocking.mean),
            "95% interval": bounds(s.blocking),
            "Of bit rate": percent(sum(x["bitrate_blocking"] for x in scores[s.policy]) / s.seeds),
            "Against its best heuristic": _against_rival(s, everyone),
        }
        for s in everyone
    ]
    used = [column for column in table[0] if any(row[column] for row in table)]
    table = [{column: row[column] for column in used} for row in table]
    untrained = [f"No agent is trained here yet. {HOW_TO_RUN}"] * (not measured.of("train"))
    parts: list[Part] = [
        Chart("blocking", chart, caption),
        *_fairness(measured, "score"),
        *untrained,
        Table(
            "blocking-table", table, "A difference is clear if its paired interval leaves out 0."
        ),
    ]
    return [Section("Blocking", _blocking_answer(everyone), parts), *_rewards(everyone)]


def _rewards(everyone: list[Standing]) -> list[Section]:
    means = {standing.policy: standing.blocking.mean for standing in everyone}
    earned = [
        f"{name} earns {episode_reward(means[name], variant.rejection_reward):.0f}"
        for name, variant in VARIANTS.items()
        if name in means
    ]
    if not earned:
        return []

    def reward(standing: Standing, penalty: float) -> str:
        mean, high, low = (episode_reward(rate, penalty) for rate in standing.blocking)
        return f"{mean:.1f} ({low:.1f} to {high:.1f})"

    table = [
        {
            "Policy": s.policy,
            "A rejection earns 0": reward(s, 0),
            "A rejection earns −1": reward(s, -1),
        }
        for s in everyone
    ]
    answer = f"In an episode of {EPISODE_REQUESTS:,} requests, {listed(earned)}."
    caption = (
        "allowed is paid by the first column, penalized and masked by the second. Both restate "
        "blocking, so compare within a column."
    )
    return [Section("Episode reward", answer, [Table("episode-reward", table, caption)])]


def _erlang(load: float) -> str:
    return f"{load:,.0f}" if load >= 100 else f"{load:.3g}"


def _load_answer(carried: dict[str, float]) -> str:
    def best(names: list[str]) -> str | None:
        return max(
            (name for name in names if name in carried), key=carried.__getitem__, default=None
        )

    own = [name for name in carried if name not in (*HEURISTICS, *FREE_POLICIES)]
    sentences = []
    for opening, agent, rival in (
        ("At 1% blocking and with first fit", best(own), best(list(FIRST_FIT_HEURISTICS))),
        ("With more routes and any slot", best(["priced"]), best(["mscl"])),
    ):
        if leader := agent or rival:
            text = f"{opening}, {leader} carries {_erlang(carried[leader])} Erlang"
            if agent and rival:
                gain = carried[agent] / carried[rival] - 1
                text += f", against {_erlang(carried[rival])} for {rival} ({gain:+.1%})"
            sentences.append(f"{text}.")
    return " ".join(sentences) or "No load gives any policy 1% blocking here."


def load(measured: Measurements, choices: Choices) -> list[Section]:
    if not (curves := measured.by_policy("loads")):
        return waiting("Blocking against load", "load curves")
    carried = {name: carried_load(seeds) for name, seeds in curves.items()}
    reached = {name: found.mean for name, found in carried.items() if found}
    rows = pd.DataFrame(
        {"policy": name, "load": at} | columns(interval, "blocking")
        for name, seeds in curves.items()
        for at, interval in load_points(seeds).items()
    )
    # A log axis has no 0, and a handful of rejections is no estimate.
    rows = rows[rows["blocking"] >= TARGET_BLOCKING / 100]
    rows = rows.assign(low=rows["low"].clip(lower=TARGET_BLOCKING / 100))
    scenario, parts = measured.scenario, []
    mark = f"{'Trained at' if measured.of('train') else 'This scenario:'} {scenario.load:g} Erlang"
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
    table = [
        {
            "Policy": _label(name),
            "Load at 1% blocking (Erlang)": _erlang(found.mean) if found else "no load gives 1%",
            "95% interval": bounds(found, _erlang) if found else "",
        }
        for name in sorted(carried, key=lambda name: (name in FREE_POLICIES, -reached.get(name, 0)))
        for found in [carried[name]]
    ]
    caption = "Read off each curve, between the two loads that enclose 1%."
    if scenario.truncate_holding:
        real = scenario.real_load / scenario.load
        caption += f" Holding times are truncated, so the real load is {real:.2f} of these."
    rest: list[Part] = [*_fairness(measured, "loads"), Table("carried-load", table, caption)]
    return [Section("Blocking against load", _load_answer(reached), [*parts, *rest])]
