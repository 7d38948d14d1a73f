"""An assessment in words. All text is plain: whoever shows it escapes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from xrlcore.assessment import findings
from xrlcore.assessment.assessment import Assessment, Paired
from xrlcore.assessment.findings import Finding, is_lower, meets, worst_first, worst_group
from xrlcore.assessment.runner import Runner
from xrlcore.assessment.trials import Condition, Tally
from xrlcore.intervals import Interval
from xrlcore.pipeline.runs import Run
from xrlcore.policies.registry import FEWEST_HOPS
from xrlcore.sim.scenario import Scenario
from xrlcore.text import bounds, percent, plural, some

VERDICTS = {True: "Passed", False: "Failed", None: "Cannot tell"}


def target_text(target: float) -> str:
    return f"{100 * target:.6g}%"


def setting(run: Run) -> str:
    """The network and its traffic, in a line."""
    scenario = run.open_scenario()
    topology = scenario.topology
    traffic = f"the trace {Path(run.trace).name}" if run.trace else f"{scenario.load:g} Erlang"
    if scenario.surge and not run.trace:
        nodes = [topology.label_of(name) for name in scenario.surge]
        traffic += f" before doubling the traffic of {some(nodes)}"
    return (
        f"{run.policy} on {scenario.name}: {plural(len(topology.nodes), 'node')}, "
        f"{plural(len(topology.links), 'link')}, {traffic}."
    )


def method(assessment: Assessment) -> str:
    trace = assessment.runner.trace
    usual, each = sum(assessment.usual.own.offered), assessment.requests_each
    if not trace:
        counted = f"{usual:,}, and {each:,} for each cut and each change of traffic"
    else:
        counted = f"{'all' if usual == trace.length else 'the first'} {usual:,} of the trace"
        if each < usual:
            counted += f", and only the first {each:,} for each cut"
    text = (
        f"{assessment.policy} and {assessment.baseline} met the same requests: {counted}. "
        "Intervals are 95%, widened to allow for picking the worst of many."
    )
    return with_route_note(text, assessment.runner.scenario)


def with_route_note(text: str, scenario: Scenario) -> str:
    """An operator who lists routes may have reasons to use no others."""
    if not scenario.routes:
        return text
    return f"{text} {FEWEST_HOPS} uses the routes of fewest hops, not those that you listed."


def condition_label(runner: Runner, condition: Condition) -> str:
    topology = runner.scenario.topology
    if condition.cut is not None:
        return topology.link_label(condition.cut)
    if condition.surge is not None:
        return f"{topology.labels[condition.surge]} doubled"
    change = condition.load_factor - 1
    return f"{abs(change):.0%} {'more' if change > 0 else 'less'} load" if change else "As usual"


def pair_label(runner: Runner, key: int) -> str:
    return " ↔ ".join(runner.scenario.topology.labels[node] for node in runner.pairs.ends[key])


def bit_rate_label(runner: Runner, key: int) -> str:
    low, high = runner.bit_rates.bands[key]
    return f"{low:,.6g} Gb/s" if low == high else f"{low:,.6g}–{high:,.6g} Gb/s"


def period_label(runner: Runner, key: int) -> str:
    periods = runner.periods
    if periods.are_hours:
        return f"hour {key + 1:,}"
    assert runner.trace
    return f"part {key + 1} of {periods.size} ({runner.trace.time_text(periods.length)})"


def _target(assessment: Assessment, target: float) -> str:
    own, baseline = assessment.usual
    verdicts = {
        True: "which is within",
        False: "which is over",
        None: "which may be either side of",
    }
    where = verdicts[meets([own.interval()], target)]
    if is_lower(own, baseline):
        comparison = f"{assessment.baseline} rejects more"
    elif is_lower(baseline, own):
        comparison = f"{assessment.baseline} rejects fewer"
    else:
        comparison = f"{assessment.baseline} is not clearly different"
    return (
        f"{assessment.policy} rejects {percent(own.blocking)} of requests "
        f"({bounds(own.interval())}), {where} the target of {target_text(target)}. "
        f"{comparison}: {percent(baseline.blocking)}."
    )


def _pairs(assessment: Assessment, target: float) -> str:
    runner, own = assessment.runner, assessment.usual.own
    pairs, rates = own.groups["pairs"], own.groups["bit_rates"]
    over = _over([pair.interval for pair in pairs], target, "node pair")
    if not own.blocking:
        return f"No request was rejected. {over}"
    pair, rate = worst_group(pairs), worst_group(rates)
    a, b = (runner.scenario.topology.labels[node] for node in runner.pairs.ends[pair.key])
    text = (
        f"{over} The worst is {a} and {b}, with {percent(pair.interval.mean)} rejected "
        f"({bounds(pair.interval)})."
    )
    if len(rates) > 1:
        verdict = ", which is over the target" if rate.low > target else ""
        text += (
            f" By bit rate, {bit_rate_label(runner, rate.key)} loses most: "
            f"{percent(rate.interval.mean)}{verdict}."
        )
    return text


def _over(intervals: list[Interval], target: float, noun: str) -> str:
    """How many are surely over the target, or else how many are in doubt."""
    verdicts = [meets([interval], target) for interval in intervals]
    over, unsure, of = verdicts.count(False), verdicts.count(None), plural(len(verdicts), noun)
    if over:
        return f"Over the target: {over:,} of {of}."
    if unsure:
        return (
            f"None of {of} is clearly over the target, but for {unsure:,} it is too close to tell."
        )
    return f"Every {noun} stays within the target."


def _worst(assessment: Assessment, tallies: Mapping[Condition, Paired]) -> str:
    own, baseline = tallies[worst_first(tallies)[0]]
    against = f"{percent(baseline.blocking)} for {assessment.baseline}"
    return f"{percent(own.blocking)}, against {against}"


def _cuts(assessment: Assessment, target: float) -> str:
    runner, cuts = assessment.runner, assessment.cuts
    assert cuts is not None
    assert assessment.restoration
    text = _over(list(findings.intervals(cuts).values()), target, "single cut")
    worst = worst_first(cuts)[0]
    if cuts[worst].own.blocking:
        splits = ", which splits the network" if worst.cut in findings.bridges(runner) else ""
        text += (
            f" The worst is {condition_label(runner, worst)}{splits}: {_worst(assessment, cuts)}."
        )
    own, baseline = assessment.restoration
    if sum(own.offered) and sum(baseline.offered):
        text += (
            f" Of the lightpaths that cuts drop, {assessment.policy} restores "
            f"{1 - own.blocking:.0%} ({assessment.baseline}: {1 - baseline.blocking:.0%})."
        )
    return text


def _traffic(assessment: Assessment, target: float) -> str:
    runner, changes = assessment.runner, assessment.changes
    if runner.trace:
        return _over_time(assessment, target)
    assert changes
    less, more = (each.own.blocking for at, each in changes.items() if at.surge is None)
    surges = {at: each for at, each in changes.items() if at.surge is not None}
    text = (
        f"{_over(list(findings.intervals(changes).values()), target, 'change')} "
        f"Blocking is {percent(less)} with 20% less load, and {percent(more)} with 20% more."
    )
    worst = worst_first(surges)[0]
    if worst.surge is not None and surges[worst].own.blocking:
        node = runner.scenario.topology.labels[worst.surge]
        text += f" The worst node to double is {node}: {_worst(assessment, surges)}."
    return text


def _over_time(assessment: Assessment, target: float) -> str:
    runner, (own, baseline) = assessment.runner, assessment.usual
    if not own.blocking:
        return "No request of the trace was rejected, at any time."
    periods, noun = own.groups["periods"], "hour" if runner.periods.are_hours else "part"
    worst = worst_group(periods)
    over = sum(period.interval.mean > target for period in periods)
    is_sure = not over or worst.low > target
    doubt = "" if is_sure else ", each with too few requests to rule out chance"
    return (
        f"Over the target: {over:,} of the trace's {plural(len(periods), noun)}{doubt}. "
        f"The worst is {period_label(runner, worst.key)}, with {percent(worst.interval.mean)} of "
        f"{plural(worst.offered, 'request')} rejected "
        f"({assessment.baseline}: {percent(baseline.group('periods', worst.key).interval.mean)})."
    )


def _mistakes(assessment: Assessment, target: float) -> str:
    count, requests = findings.mistakes(assessment)
    among = f"{plural(requests, 'request')} over all the conditions tried"
    if not count:
        return f"It never rejected a request while one of its routes had room, in {among}."
    usual = assessment.usual.own
    return (
        f"It rejected {plural(count, 'request')} while one of its routes had room, of {among}. "
        f"Under the usual traffic, that is {usual.mistakes:,} of its "
        f"{plural(sum(usual.lost), 'rejection')}."
    )


def _best_policy(assessment: Assessment, target: float) -> str:
    own, rivals, ideal = assessment.usual.own, assessment.rivals, assessment.unfragmented
    assert rivals
    assert ideal
    name, best = next(iter(rivals.tallies.items()))
    if is_lower(best, own, len(rivals.tallies)):
        better = "clearly better"
    else:
        better = "worse" if is_lower(own, best, len(rivals.tallies)) else "not clearly better"
    estimate = f"about {percent(ideal.blocking)}" if ideal.blocking else "almost none"
    return (
        f"The best other policy, {name}, is {better}: it rejects {percent(best.blocking)}, against "
        f"{percent(own.blocking)}. Without fragmentation, {estimate} would be rejected. "
        f"{_remedy(own, name, best, ideal, target)}"
    )


def _remedy(own: Tally, name: str, best: Tally, ideal: Tally, target: float) -> str:
    if meets([own.interval()], target):
        return "The target needs neither another policy nor more fibre."
    if meets([best.interval()], target):
        return f"{name} meets the target with no new fibre."
    if None in (meets([own.interval()], target), meets([best.interval()], target)):
        return "Whether the target needs more fibre is too close to tell."
    if ideal.blocking <= target:
        return "No policy at hand is known to meet the target, but a better one might."
    return "No policy is likely to meet the target until the network is upgraded."


class Question(NamedTuple):
    title: str
    answer: Callable[[Assessment, float], str]


QUESTIONS = {
    "target": Question("Does it meet the target?", _target),
    "pairs": Question("Who is refused?", _pairs),
    "cuts": Question("What if a fibre is cut?", _cuts),
    "traffic": Question("What if traffic changes?", _traffic),
    "mistakes": Question("Does it make plain mistakes?", _mistakes),
    "best_policy": Question("Better policy, or more fibre?", _best_policy),
}
"""By a finding's name."""


def sentence(assessment: Assessment, finding: Finding, target: float) -> str:
    return QUESTIONS[finding.name].answer(assessment, target)
