"""A policy as a handful of rules: how well they imitate it, and what they block in its place."""

from __future__ import annotations

from typing import Any

import numpy as np

from xrlcore.attribution.dataset import Decisions, collect_decisions
from xrlcore.attribution.fidelity import fidelity
from xrlcore.pipeline.steps.results import RuleFidelity, RuleSet, TestedRule
from xrlcore.pipeline.steps.score import score_of
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.policies.rules import RulePolicy
from xrlcore.sim.records import Array

_Bounds = dict[int, tuple[float | None, float | None]]


def fit_rules(decisions: Decisions, leaves: int) -> list[dict[str, Any]]:
    """At most `leaves` rules, exactly one of which holds in any state."""
    from sklearn.tree import DecisionTreeClassifier

    # The policy's taste shows only where it had a choice; the fallback covers the rest.
    fitting = decisions.columns.masks(decisions.features)[:, :-1].sum(axis=1)
    chosen = decisions[fitting >= min(2, fitting.max())]
    model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
    # Rules run in the simulator's loop, which fills only the paper's features.
    features = chosen.features[:, : chosen.columns.paper_count]
    tree = model.fit(features, chosen.labels("outcome")).tree_

    def below(node: int, bounds: _Bounds) -> list[dict[str, Any]]:
        action = int(model.classes_[tree.value[node].argmax()])
        if tree.children_left[node] >= 0:
            feature, cut = int(tree.feature[node]), float(tree.threshold[node])
            low, high = bounds.get(feature, (None, None))
            rules = below(tree.children_left[node], bounds | {feature: (low, cut)})
            rules += below(tree.children_right[node], bounds | {feature: (cut, high)})
            if any(rule["action"] != action for rule in rules):
                return rules
        return [{"when": [[feature, *ends] for feature, ends in bounds.items()], "action": action}]

    return below(0, {})


def covered(rule: dict[str, Any], features: Array) -> Array:
    """The rows in which a rule holds."""
    holds = np.ones(len(features), dtype=bool)
    for feature, above, at_most in rule["when"]:
        values = features[:, feature].astype(float)
        holds &= (above is None or values > above) & (at_most is None or values <= at_most)
    return holds


def rules(work: Work) -> Output:
    train, test = collect_decisions(policy_of(work), work.options["rows"]).split()
    labels, masks = test.labels("outcome"), test.columns.masks(test.features)
    # The empty set of rules is KSP-FF.
    candidates = [[], *(fit_rules(train, leaves) for leaves in work.options["counts"])]
    distinct = {len(candidate): candidate for candidate in reversed(candidates)}
    sets = []
    for index, (_, found) in enumerate(sorted(distinct.items())):
        policy = RulePolicy("rules", work.scenario, found)
        predicted = policy.actions(test.features[:, : len(policy.columns)], masks)
        tested = []
        for rule in found:
            rows = covered(rule, test.features)
            agrees = float(np.mean((predicted == labels)[rows])) if rows.any() else None
            tested.append(TestedRule(**rule, share=rows.mean(), agrees=agrees))
        figures = fidelity(labels, predicted, test.k)
        matches = RuleFidelity(accuracy=figures.accuracy, macro_f1=figures.macro_f1)
        score = score_of(policy, work.options["requests"])
        sets.append(RuleSet(rules=tested, fidelity=matches, score=score))
        work.report((index + 1) / len(distinct))
    return Output(sets)
