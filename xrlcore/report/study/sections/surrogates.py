"""How well surrogates imitate the policies, and whether their explanations pass tests."""

from __future__ import annotations

from collections import Counter
from statistics import fmean

import numpy as np
import pandas as pd

from xrlcore.attribution.choices import FAMILIES
from xrlcore.attribution.fidelity import MIN_CLASS_ROWS
from xrlcore.attribution.results import Fit
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.claims import fold_values
from xrlcore.pipeline.evidence.trust import AGREEMENT, FEW, Trust, trust
from xrlcore.pipeline.steps.table import CHECKS, FIT
from xrlcore.plots.charts.compare import Measure, grid, lines
from xrlcore.plots.theme import AWAY, NEUTRAL, TOWARDS
from xrlcore.report.parts import Chart, Part, Section, Table
from xrlcore.report.study.choices import TARGET_MEANINGS, Choices, waiting
from xrlcore.sim.features import action_labels
from xrlcore.text import listed, plural, span

_ORDERS = {"top": "Strongest first", "random": "At random", "bottom": "Weakest first"}
_TESTS = {"direct": "the policy's own", "families": "other families", "deletion": "deletion"}


def _family_row(policy: str, family: str, seeds: list[Fit]) -> dict[str, str]:
    fits = [seed.families[family] for seed in seeds]
    folds = [fold for fit in fits for fold in fit.folds]

    def with_folds(measure: str) -> str:
        mean = fmean(getattr(fit.test, measure) for fit in fits)
        return f"{mean:.3f} ({span(fold_values(folds, measure), '.3f')})"

    def precision(action: int) -> str:
        common = [fold for fold in folds if fold.rows[action] >= MIN_CLASS_ROWS]
        if not common:
            return "too rare" if any(fold.rows[action] for fold in folds) else "absent"
        return span((fold.precision[action] or 0 for fold in common), ".3f")

    wins = sum(seed.chosen == family for seed in seeds)
    chosen = "yes" if len(seeds) == 1 else f"for {wins} of {len(seeds)} seeds"
    return {
        "Policy": policy,
        "Family": FAMILIES[family],
        "Chosen": chosen if wins else "",
        "Accuracy (folds)": with_folds("accuracy"),
        "Macro F1 (folds)": with_folds("macro_f1"),
        "Precision, route 1": precision(0),
        "Precision, reject": precision(-1),
    }


def by_class(measured: Measurements, choices: Choices) -> list[Section]:
    if not (fits := measured.by_policy(FIT)):
        return []
    name = choices.policy_among(fits)
    fit = fits[name][0][choices.target]
    test = fit.test
    labels = action_labels(len(test.rows) - 1)
    confusion, present = np.array(test.confusion), np.flatnonzero(test.rows).tolist()

    def ratio(value: float | None) -> str:
        return "" if value is None else f"{value:.3f}"

    counted = dict.fromkeys(present, "yes") | dict.fromkeys(test.rare, "too rare")
    table = [
        {
            "Class": label,
            "Test decisions": f"{test.rows[action]:,}" if action in present else "absent",
            "Precision": ratio(test.precision[action]),
            "Recall": ratio(test.recall[action]),
            "In macro F1": counted.get(action, ""),
        }
        for action, label in enumerate(labels)
    ]

    def cell(did: int, said: int) -> dict[str, object]:
        count = int(confusion[did, said])
        return {
            "label": labels[did],
            "column": labels[said],
            "decisions": count,
            "share": count / test.rows[did],
            "text": f"{count:,}" if count else "",
        }

    occurring = np.flatnonzero(confusion.sum(axis=0) + confusion.sum(axis=1)).tolist()
    rows = pd.DataFrame(cell(did, said) for did in present for said in occurring)
    hardest = min(set(present) - set(test.rare), key=lambda at: test.recall[at] or 0)
    answer = (
        f"For {name}, {FAMILIES[fit.chosen]} does worst on “{labels[hardest]}”: it finds "
        f"{test.recall[hardest]:.1%} of those decisions."
    )
    chart = grid(rows, Measure("share", "Share"), ("The policy", "The surrogate"))
    caption = (
        "Precision: how often the surrogate is right when it names a class. Recall: how much of "
        f"the class it finds. Macro F1 leaves out classes with under {MIN_CLASS_ROWS} decisions."
    )
    how = "Test decisions of the first seed, shaded by share of the row. The diagonal is agreement."
    parts: list[Part] = [Chart("confusion", chart, how), Table("classes", table, caption)]
    return [Section(f"By class: {name}", answer, parts)]


def fidelity(measured: Measurements, choices: Choices) -> list[Section]:
    found = measured.by_policy(FIT).items()
    if not (fits := {name: [seed[choices.target] for seed in seeds] for name, seeds in found}):
        return waiting("Fidelity", "surrogates")
    everyone = [fit for seeds in fits.values() for fit in seeds]
    chosen = [fit.test for fit in everyone]
    family, wins = Counter(fit.chosen for fit in everyone).most_common(1)[0]
    answer = (
        f"The chosen surrogates match {span((test.accuracy for test in chosen), '.1%')} of "
        f"unseen decisions, with a macro F1 of {span(test.macro_f1 for test in chosen)}. "
        f"{FAMILIES[family]} is chosen for {wins} of {len(everyone)}."
    )
    settings = measured.settings
    if drawn := [name for name in fits if name in settings.definitions and settings.samples(name)]:
        answer += f" The actions of {listed(drawn)} are drawn, so no surrogate can match them all."
    table = [
        _family_row(name, family, seeds)
        for name, seeds in fits.items()
        for family in FAMILIES
        if family in seeds[0].families
    ]
    caption = (
        "The paper's Fig. 1. A surrogate is a tree model that learns to imitate a policy, so that "
        f"SHAP can explain it. Here it learns {TARGET_MEANINGS[choices.target]}. Single figures "
        "are means on held-out runs; ranges span the folds and seeds of the search, which fits on "
        "fewer rows. The forests are bounded in size."
    )
    return [Section("Fidelity", answer, [Table("fidelity", table, caption)])]


def _trust_row(found: Trust) -> dict[str, str]:
    def correlation(value: float | None) -> str:
        return "no ranking" if value is None else f"{value:.2f}"

    others = (f"{FAMILIES[name]} {correlation(value)}" for name, value in found.families.items())
    failed = [_TESTS[test] for test, passed in found.passed.items() if not passed]
    return {
        "Policy": found.policy if found.seed is None else f"{found.policy}, seed {found.seed}",
        "Surrogate": FAMILIES[found.family],
        "Against the policy's own": correlation(found.direct),
        "Same top reason": f"{found.same_top:.0%}",
        "Against other families": ", ".join(others),
        f"Changed by top {FEW}": f"{found.changed_by_top:.0%}",
        f"By random {FEW}": f"{found.changed_at_random:.0%}",
        "Result": f"fails: {listed(failed)}" if failed else "passes",
    }


def tests(measured: Measurements, choices: Choices) -> list[Section]:
    title = "Tests of the explanations"
    if not (found := trust(measured, choices.target)):
        if measured.of(CHECKS):
            return [
                Section(title, "Each policy always does one thing, so there is nothing to test.")
            ]
        return waiting(title, "tested explanations")
    passing = sum(all(one.passed.values()) for one in found)
    every = "All three" if found[0].families else "Both"
    answer = (
        f"{every} tests are passed by {passing} of {plural(len(found), 'surrogate')}. "
        "They rank the features like the policy's own Shapley values with a correlation of "
        f"{span(one.direct or 0 for one in found)}"
    )
    others = [value or 0 for one in found for value in one.families.values()]
    answer += f", and like the other families with {span(others)}." if others else "."
    caption = (
        f"Rank correlations: 1 is the same order, and {AGREEMENT} passes. The policy's own values "
        "need no surrogate, and are set against that of the action target. Same top reason: the "
        "surrogate's strongest feature for a decision is among the policy's three strongest."
    )
    return [Section(title, answer, [Table("tests", [_trust_row(one) for one in found], caption)])]


def deletion(measured: Measurements, choices: Choices) -> list[Section]:
    if not (found := trust(measured, choices.target)):
        return []
    name = choices.policy_among(one.policy for one in found)
    own = [one for one in found if one.policy == name]
    curves = [seed.deletion[choices.target] for seed in measured.by_policy(CHECKS)[name]]
    rows = pd.DataFrame(
        {
            "series": label,
            "replaced": count,
            "changed": fmean(getattr(c, order)[at] for c in curves),
        }
        for order, label in _ORDERS.items()
        for at, count in enumerate(curves[0].counts)
    )
    chart = lines(
        rows,
        Measure("replaced", "Features replaced", "d"),
        Measure("changed", "Decisions that change"),
        colours=dict(zip(_ORDERS.values(), (TOWARDS, NEUTRAL, AWAY), strict=True)),
    )
    answer = (
        f"Replacing the {FEW} features that SHAP ranks highest changes "
        f"{fmean(one.changed_by_top for one in own):.0%} of the decisions of {name}; replacing "
        f"{FEW} at random changes {fmean(one.changed_at_random for one in own):.0%}."
    )
    how = (
        "Features take their values from another real state, and the policy itself decides again. "
        "The test passes if “strongest first” lies above “at random” by more than its 95% interval."
    )
    return [Section(f"Deletion curve: {name}", answer, [Chart("deletion", chart, how)])]
