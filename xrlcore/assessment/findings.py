"""An assessment against a blocking target: each question passed, failed or open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import NamedTuple

from xrlcore.assessment.assessment import Assessment, Paired
from xrlcore.assessment.runner import Runner
from xrlcore.assessment.trials import USUAL, Condition, Group, Tally
from xrlcore.errors import InputError, quote
from xrlcore.intervals import Interval, mean_interval
from xrlcore.pipeline.runs import Run
from xrlcore.sim.load_search import parse_blocking

DEFAULT_TARGET = 0.01


class Finding(NamedTuple):
    """Its example is a real decision: `request` of the run that `condition.run` gives."""

    name: str
    passed: bool | None  # None: the intervals cannot tell
    condition: Condition
    request: int

    def command(self, run: Run) -> str:
        """The `xrl why` that explains the example, given the run that was assessed."""
        return self.condition.run(run).command("why", "--request", str(self.request))


def parse_target(text: str) -> float:
    return check_target(float(f"{parse_blocking(text):.12g}"))


def check_target(target: float) -> float:
    if not isinstance(target, Real) or not 0 < float(target) < 1:
        raise InputError(
            f"Bad value {quote(target)} for 'target': give the share of requests that may be "
            "rejected, such as 1% or 0.01."
        )
    return float(target)


def findings(assessment: Assessment, target: float = DEFAULT_TARGET) -> list[Finding]:
    """A finding for each question whose stage has run."""
    trace = assessment.runner.trace
    first = 0 if trace else assessment.runner.scenario.warm_up
    return [
        Finding(name, passed, condition, first if request is None else request)
        for name, passed, condition, request in _judge(assessment, check_target(target))
    ]


def meets(intervals: Iterable[Interval], target: float) -> bool | None:
    """True if all are surely within the target, and False if any is surely over it."""
    bounds = list(intervals)
    if any(interval.low > target for interval in bounds):
        return False
    return True if all(interval.high <= target for interval in bounds) else None


def is_lower(one: Tally, other: Tally, comparisons: int = 1) -> bool:
    """Whether `one` blocks less by more than chance. They are paired if they met one traffic."""
    if one.offered == other.offered:
        return mean_interval(one.batch_blocking - other.batch_blocking, comparisons).high < 0
    return one.interval(comparisons).is_below(other.interval(comparisons))


def worst_group(groups: Sequence[Group]) -> Group:
    """The one with the highest lower bound, so that a rare pair with one rejection is not it."""
    return max(groups, key=lambda group: (group.low, group.lost))


def worst_first(tallies: Mapping[Condition, Paired]) -> list[Condition]:
    return sorted(tallies, key=lambda condition: -tallies[condition].own.blocking)


def intervals(tallies: Mapping[Condition, Paired]) -> dict[Condition, Interval]:
    """The policy's blocking in each condition. The intervals are widened to hold all at once."""
    return {condition: each.own.interval(len(tallies)) for condition, each in tallies.items()}


def restored(assessment: Assessment, link: int) -> list[float | None]:
    """The share of a cut's dropped lightpaths that the policy restores, and the baseline."""
    shares = []
    for tally in assessment.restoration or ():
        groups = (group for group in tally.groups["links"] if group.key == link)
        shares.append(next((1 - group.interval.mean for group in groups), None))
    return shares


def bridges(runner: Runner) -> set[int]:
    """The links whose cut leaves some nodes with no path between them."""
    import networkx as nx

    topology = runner.scenario.topology
    return {topology.link_between[ends] for ends in nx.bridges(topology.graph())}


def own_tallies(assessment: Assessment) -> dict[Condition, Tally]:
    """The policy's own counts, in every condition that was tried."""
    tried = {USUAL: assessment.usual, **(assessment.cuts or {}), **(assessment.changes or {})}
    return {condition: each.own for condition, each in tried.items()}


def mistakes(assessment: Assessment) -> tuple[int, int]:
    """Rejections with room, and all the requests that they are among. Restoration counts too."""
    tallies = list(own_tallies(assessment).values())
    if assessment.restoration:
        tallies.append(assessment.restoration.own)
    return sum(each.mistakes for each in tallies), sum(sum(each.offered) for each in tallies)


_Judgement = tuple[str, bool | None, Condition, int | None]


def _judge(assessment: Assessment, target: float) -> Iterator[_Judgement]:
    own = assessment.usual.own
    yield "target", meets([own.interval()], target), USUAL, own.first_rejection
    groups = [*own.groups["pairs"], *own.groups["bit_rates"]]
    passed = meets((group.interval for group in groups), target)
    yield "pairs", passed, USUAL, worst_group(own.groups["pairs"]).example
    if assessment.cuts is not None:
        yield "cuts", *_judge_conditions(assessment.cuts, target)
    if assessment.changes is not None:
        if assessment.runner.trace:
            yield "traffic", *_judge_periods(own.groups["periods"], target)
        else:
            yield "traffic", *_judge_conditions(assessment.changes, target)
        yield "mistakes", *_judge_mistakes(assessment)
    if assessment.rivals is not None:
        yield "best_policy", _is_best(own, assessment.rivals.tallies), USUAL, own.first_rejection


def _judge_conditions(
    tallies: Mapping[Condition, Paired], target: float
) -> tuple[bool | None, Condition, int | None]:
    worst = worst_first(tallies)[0]
    return meets(intervals(tallies).values(), target), worst, tallies[worst].own.first_rejection


def _judge_periods(
    periods: Sequence[Group], target: float
) -> tuple[bool | None, Condition, int | None]:
    """A period has too few requests to prove a rate, so it passes on what was seen."""
    seen = (period.interval._replace(high=period.interval.mean) for period in periods)
    return meets(seen, target), USUAL, worst_group(periods).example


def _judge_mistakes(assessment: Assessment) -> tuple[bool, Condition, int | None]:
    for condition, tally in own_tallies(assessment).items():
        if tally.first_mistake is not None:
            return False, condition, tally.first_mistake
    return not mistakes(assessment)[0], USUAL, assessment.usual.own.first_rejection


def _is_best(own: Tally, rivals: Mapping[str, Tally]) -> bool | None:
    if any(is_lower(rival, own, len(rivals)) for rival in rivals.values()):
        return False
    return True if all(own.blocking <= rival.blocking for rival in rivals.values()) else None
