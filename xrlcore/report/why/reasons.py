"""The policy's own reasons: the costs that it compared, or Shapley values of its probabilities."""

from __future__ import annotations

from functools import partial

from xrlcore.diagnosis.costs import Costs, costs_of
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.text.costs import cost_rows
from xrlcore.diagnosis.text.reasons import NO_ROOM_REASONS, contrast, reason_rows, reasons
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.report.parts import Drawing, Part, Section, Table
from xrlcore.report.why import charts
from xrlcore.report.why.choices import Choices
from xrlcore.report.why.details import REASONS
from xrlcore.sim.features import action_labels
from xrlcore.text import plural


def own_reasons(findings: Findings, choices: Choices) -> Section | None:
    moment = findings.diagnosis.moment
    if isinstance(moment.policy, CostPolicy):
        return by_cost(costs_of(moment), choices.option)
    if not (groups := findings.groups):
        return None
    action = moment.action if choices.action is None else choices.action
    explained = reasons(moment, groups, action, choices.instead_of)
    parts: list[Part] = []
    if (action, choices.instead_of) == (moment.action, None):
        parts.append(contrast(moment, groups))
    if moment.verdict == "no_room":
        parts.append(NO_ROOM_REASONS)
    if explained.visible:
        method = "Exact." if groups.exact else "Sampled, with 95% errors; grey may be zero."
        caption = f"By route. Red raises it and blue lowers it, against real states. {method}"
        draw = partial(charts.route_pushes, explained)
        parts.append(Drawing("reasons_by_route", draw, caption, reason_rows(explained)))
    parts += _by_feature(findings, action, choices.instead_of)
    if choices.surrogate:
        parts += _by_surrogate(findings, action)
    return Section(REASONS, explained.sentence, list(filter(None, parts)))


def _by_feature(findings: Findings, action: int, instead_of: int | None) -> list[Part]:
    if not (features := findings.features):
        return []
    moment = findings.diagnosis.moment
    explained = reasons(moment, features, action, instead_of)
    if not explained.visible:
        return []
    base, values, errors = features.towards(action, instead_of)
    plotted = moment, base, values, explained.quantity
    force = "Force plot. Red features raise it, blue ones lower it; longer is stronger."
    fall = "By feature, from an average state to this one."
    if not features.exact:
        fall += f" Sampled, to within {100 * errors.max():.1f} points of probability."
    return [
        Drawing("force_plot", partial(charts.feature_forces, *plotted), force),
        Drawing(
            "waterfall", partial(charts.feature_waterfall, *plotted), fall, reason_rows(explained)
        ),
    ]


def _by_surrogate(findings: Findings, action: int) -> list[Part]:
    if not (account := findings.surrogate):
        return [findings.no_surrogate]
    moment = findings.diagnosis.moment
    if action == moment.action:  # the surrogate knows a pick of a full route as a rejection
        action = account.label
    name = action_labels(account.k)[action]
    if action not in account.classes:
        return [account.agreement, f"“{name}” never occurred in the surrogate's data."]
    axis = f"The surrogate's score for “{name}” ({account.unit})"
    draw = partial(charts.feature_forces, moment, *account.towards(action), axis)
    caption = "The paper's method: the force plot of a tree model that imitates the policy."
    return [account.agreement, Drawing("surrogate_force_plot", draw, caption)]


def by_cost(costs: Costs, option: int = 1) -> Section:
    """What each option cost, and the choice against the one at this place among them."""
    if not costs.chosen:
        return Section(REASONS, costs.sentence())
    other = costs.options[option] if option < len(costs.options) else None
    caption = "What each option cost: each route at its cheapest slot, the best also at its second."
    if hidden := len(costs.options) - len(costs.contenders):
        caption += f" Not drawn: {plural(hidden, 'dearer option')}."
    draw = partial(charts.option_costs, costs)
    parts: list[Part] = [Drawing("option_costs", draw, f"{caption} {costs.policy.unit_note}")]
    if other and any(part.saving for part in costs.parts(other)):
        draw_parts = partial(charts.cost_differences, costs, other)
        caption = "The bars add up to the difference in cost."
        parts.append(Drawing("cost_differences", draw_parts, caption))
    caption = f"In {costs.policy.unit}. These are the very numbers that decided."
    parts.append(Table("costs", cost_rows(costs, other), caption))
    return Section(REASONS, costs.sentence(other), parts)
