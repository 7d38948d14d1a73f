"""An assessment and a plan as plain JSON values. Nodes go by id, and rates are fractions."""

from __future__ import annotations

from typing import Any

from xrlcore.assessment import findings, text
from xrlcore.assessment.assessment import Assessment, Paired, Rivals
from xrlcore.assessment.trials import Tally, fibres_override
from xrlcore.assessment.upgrades.plan import Plan, meeting_target
from xrlcore.assessment.upgrades.text import plan_sentence
from xrlcore.intervals import Interval
from xrlcore.pipeline.runs import Run


def assessment_json(run: Run, assessment: Assessment, target: float) -> dict[str, Any]:
    """`assessment` is finished."""
    runner, (own, baseline) = assessment.runner, assessment.usual
    assert assessment.rivals
    assert assessment.unfragmented
    ids = runner.scenario.topology.ids

    def groups(name: str) -> dict[int, dict[str, Any]]:
        both = zip(own.groups.get(name, ()), baseline.groups.get(name, ()), strict=True)
        return {
            ours.key: {"requests": ours.offered, **_rate(ours.interval)}
            | {"baseline": theirs.interval.mean}
            for ours, theirs in both
        }

    changes = assessment.changes or {}
    mistakes, among = findings.mistakes(assessment)
    return {
        "scenario": runner.scenario.name,
        "policy": assessment.policy,
        "target": target,
        "requests": sum(own.offered),
        **_rate(own.interval()),
        "against": assessment.baseline,
        "baseline": baseline.blocking,
        "without_fragmentation": assessment.unfragmented.blocking,
        "findings": [
            {
                "name": finding.name,
                "passed": finding.passed,
                "sentence": text.sentence(assessment, finding, target),
                "example": finding.command(run),
            }
            for finding in findings.findings(assessment, target)
        ],
        "pairs": [
            {"src": ids[runner.pairs.ends[key, 0]], "dst": ids[runner.pairs.ends[key, 1]], **rates}
            for key, rates in groups("pairs").items()
        ],
        "bit_rates": [
            {"gbps": runner.bit_rates.bands[key].tolist(), **rates}
            for key, rates in groups("bit_rates").items()
        ],
        "periods": [
            {"start": key * runner.periods.length, "length": runner.periods.length, **rates}
            for key, rates in groups("periods").items()
        ],
        "failures": _failures(assessment),
        "changes": [
            {
                "load_factor": condition.load_factor,
                "surge": None if condition.surge is None else ids[condition.surge],
                **_paired(changes[condition], interval),
            }
            for condition, interval in findings.intervals(changes).items()
        ],
        "mistakes": {"rejected_with_room": mistakes, "requests": among},
        "policies": _policies(assessment.rivals.tallies),
    }


def plan_json(plan: Plan, rivals: Rivals) -> dict[str, Any]:
    scenario = plan.runner.scenario
    return {
        "scenario": scenario.name,
        "policy": plan.policy,
        "target": plan.target,
        "reached": plan.reached,
        "sentence": plan_sentence(plan),
        "blocking_before": plan.before.blocking,
        **_rate(plan.after.interval()),
        "cost": plan.costs.of(plan.condition.upgrades),
        "upgrades": [
            {"link": scenario.topology.link_ids(link), "cost": cost, **_rate(tally.interval())}
            for link, cost, tally in plan.upgrades
        ],
        "set": fibres_override(plan.condition.scenario(scenario)),
        "alternatives": _policies(meeting_target(rivals, plan.target)),
    }


def _failures(assessment: Assessment) -> list[dict[str, Any]]:
    cuts, topology = assessment.cuts or {}, assessment.runner.scenario.topology
    failures = []
    for link, (condition, interval) in enumerate(findings.intervals(cuts).items()):
        restored, baseline_restored = findings.restored(assessment, link)
        failures.append(
            {
                "link": topology.link_ids(link),
                **_paired(cuts[condition], interval),
                "restored": restored,
                "baseline_restored": baseline_restored,
            }
        )
    return failures


def _rate(interval: Interval) -> dict[str, Any]:
    return {"blocking": interval.mean, "ci95": [interval.low, interval.high]}


def _paired(tallies: Paired, interval: Interval) -> dict[str, Any]:
    return _rate(interval) | {"baseline": tallies.baseline.blocking}


def _policies(tallies: dict[str, Tally]) -> list[dict[str, Any]]:
    return [{"policy": name, **_rate(tally.interval())} for name, tally in tallies.items()]
