"""A policy as a handful of rules."""

from __future__ import annotations

from xrlcore.pipeline.evidence.blocking import blocking_of
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.rule_texts import conditions
from xrlcore.pipeline.steps.results import RuleSet, Score
from xrlcore.pipeline.steps.table import RULES, SCORE
from xrlcore.report.parts import Section, Table
from xrlcore.report.study.choices import Choices
from xrlcore.sim.features import action_labels
from xrlcore.text import bounds, percent, plural


def _size_label(found: RuleSet) -> str:
    return plural(len(found.rules), "rule") if found.rules else "No rule (ksp-ff)"


def _size_row(name: str, accuracy: float, score: Score) -> dict[str, str]:
    blocking = blocking_of([score])
    return {
        "Policy": name,
        "Matches the original": percent(accuracy),
        "Blocking": percent(blocking.mean),
        "95% interval": bounds(blocking),
    }


def rules(measured: Measurements, choices: Choices) -> list[Section]:
    if not (found := measured.of(RULES)):
        return []
    name = choices.policy_among(subject.name for subject in found)
    subject = next(subject for subject in found if subject.name == name)
    (baseline, *sets), original = found[subject], measured.of(SCORE).get(subject)
    shown = [baseline, *(one for one in sets if len(one.rules) <= choices.rules)][-1]
    count = len(shown.rules)
    against = f"{percent(original.blocking)} for {name} itself and " if original else ""
    answer = (
        f"With {plural(count, 'rule')}, a shallow tree matches "
        f"{percent(shown.fidelity.accuracy)} of the decisions of {name}. Run as a policy it "
        f"blocks {percent(shown.score.blocking)}, against {against}"
        f"{percent(baseline.score.blocking)} for ksp-ff."
    )
    labels = action_labels(measured.scenario.k)
    table = [
        {
            "When": conditions(rule.model_dump(), measured.scenario, measured.columns),
            "Choose": labels[rule.action],
            "Requests": percent(rule.share),
            "Matches": "" if rule.agrees is None else f"{rule.agrees:.0%}",
        }
        for rule in sorted(shown.rules, key=lambda rule: -rule.share)
    ]
    caption = (
        "Exactly one rule holds for a request. If its route is full, the first route that fits is "
        "taken; if none fits, the request is rejected. Shares are of held-out runs"
        f"{'' if subject.seed is None else f', for training seed {subject.seed}'}."
    )
    if measured.columns_of(name).extra:
        caption += " The rules use the paper's features only, and not this variant's own."
    sizes = [
        _size_row(_size_label(one), one.fidelity.accuracy, one.score) for one in (baseline, *sets)
    ]
    if original:
        sizes.append(_size_row(name, 1, original))
    same_requests = "Every set of rules ran on the same unseen requests as the original."
    parts = [Table("rules", table, caption), Table("rule-sets", sizes, same_requests)]
    return [Section(f"{name} as rules", answer, parts)]
