"""Every step of a study. The plan, its estimate, on-demand work and the commands derive from it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from xrlcore.attribution.results import Fit, PolicySummary, ShapSummary
from xrlcore.errors import InputError, quote, unknown
from xrlcore.pipeline.steps.results import Checkpoint, Checks, CurvePoint, LoadPoint, RuleSet, Score
from xrlcore.pipeline.steps.step import Scope, Step
from xrlcore.policies.speed import network_factor

_HERE = "xrlcore.pipeline.steps"
ASSESSED_FROM = 1_000_000  # requests behind a blocking figure, which is the default


def _ppo_seconds(scope: Scope) -> float:
    scenario, settings = scope.scenario, scope.settings
    inputs = (1 + 2 * len(scenario.topology.nodes) + 8 * scenario.k) / 69  # against NSFNET's
    recipe = settings.recipe
    # A gradient step has a fixed cost, and one that grows with its batch and the network.
    gradient_steps = settings.steps / recipe.batch * recipe.hyperparameters.get("n_epochs", 10)
    weights = sum(size * size for size in recipe.layers)
    learning = gradient_steps * (1e-3 + 1.6e-10 * recipe.batch * weights)
    learning += settings.steps * 3e-6  # gathering the rollouts
    learning *= 0.85 + 0.1 * inputs + 0.05 * network_factor(scenario)
    return 4 + learning + scope.simulating(recipe.streams * scenario.warm_up)


def _load_options(scope: Scope) -> dict[str, Any]:
    # Every stream needs a warm-up, so a small budget gets few.
    budget, is_slow = scope.settings.requests // 5, scope.kind.is_slow
    streams = min(max(budget // 10_000, 3), 8)
    requests = budget // streams // (3 if is_slow else 1)
    return {"streams": streams, "requests": requests, "wide": not is_slow or streams > 3}


def _load_seconds(scope: Scope) -> float:
    options, loads_tried = _load_options(scope), 9
    each = options["streams"] * (options["requests"] + scope.scenario.warm_up)
    return scope.simulating(loads_tried * each)


def _tree_factor(scope: Scope) -> float:
    """Against k = 5: there is a set of trees for each route, over more features."""
    return 0.5 + 0.1 * scope.scenario.k


def _explained_rows(scope: Scope) -> int:
    return scope.settings.explained_rows or scope.settings.rows // 5


def _evidence_rows(scope: Scope) -> int:
    return min(_explained_rows(scope), 4_000)


def _shapley_options(scope: Scope) -> dict[str, Any]:
    # Later seeds serve only the comparison of variants, whose means need fewer rows.
    return {
        "collected": scope.settings.rows // 5,
        "rows": -(-_explained_rows(scope) // (2 if scope.subject.seed else 1)),
        "checkpoint_rows": max(_evidence_rows(scope) // 10, 10),
    }


def _shapley_seconds(scope: Scope) -> float:
    options, features, walks = _shapley_options(scope), 3 + 5 * scope.scenario.k, 256
    is_agent = scope.kind.training == "ppo"
    weights = sum(size * size for size in scope.settings.recipe.layers) if is_agent else 0
    rows = options["rows"] + (4 * options["checkpoint_rows"] if is_agent else 0)
    return 0.5 + float(rows) * walks * features * (0.008 * features + weights / 50_000) / 1e6


def _is_explained(scope: Scope) -> bool:
    return scope.is_explained


TRAIN = Step(
    "train",
    "Step 1: train the agents, and measure every policy's blocking.",
    f"{_HERE}.train_ppo:train",
    list[CurvePoint],
    options=lambda scope: {
        "seed": scope.subject.seed,
        "steps": scope.settings.steps,
        "variant": scope.settings.definitions[scope.subject.name],
        "recipe": scope.settings.recipe,
    },
    applies=lambda scope: scope.kind.training == "ppo",
    needs=(),
    seconds=_ppo_seconds,
    file="curve.json",
    command=("train", "score"),
    doing="training",
)
_TRAIN_PRICED = replace(
    TRAIN,
    function=f"{_HERE}.train_priced:train_priced",
    options=lambda scope: {
        "seed": scope.subject.seed,
        "search_requests": scope.settings.search_requests,
        "search": scope.settings.priced_search,
    },
    applies=lambda scope: scope.kind.training == "search",
    seconds=lambda scope: scope.simulating(scope.settings.search_requests),
    command=(),
)
SCORE = Step(
    "score",
    "Measure blocking on unseen traffic.",
    f"{_HERE}.score:score",
    Score,
    options=lambda scope: {"requests": scope.settings.requests},
    seconds=lambda scope: scope.simulating(scope.settings.requests),
    doing="measuring",
)
LOADS = Step(
    "loads",
    "Measure blocking at other loads.",
    f"{_HERE}.loads:loads",
    list[LoadPoint],
    options=_load_options,
    seconds=_load_seconds,
    doing="trying other loads on",
)
COLLECT: Step[None] = Step(
    "collect",
    "Step 2: record the agents' decisions on unseen traffic.",
    f"{_HERE}.collect:collect",
    None,
    options=lambda scope: {"rows": scope.settings.rows},
    applies=_is_explained,
    seconds=lambda scope: 1 + scope.simulating(4 * scope.settings.rows),
    command=("collect",),
    is_thinned=lambda subject: True,
    doing="recording",
)
FIT = Step(
    "fit",
    "Step 3: fit and choose the surrogates.",
    f"{_HERE}.fit:fit",
    dict[str, Fit],  # by target
    options=lambda scope: {"search": scope.settings.grid_search},
    applies=_is_explained,
    needs=("collect",),
    seconds=lambda scope: (3 + scope.settings.rows * 4e-4) * _tree_factor(scope),
    file="scores.json",
    command=("fit",),
    is_thinned=lambda subject: True,
    doing="fitting surrogates to",
)
EXPLAIN = Step(
    "explain",
    "Step 4: explain the agents, and their chosen surrogates, with SHAP.",
    f"{_HERE}.tree_shap:explain",
    dict[str, ShapSummary],  # by target
    options=lambda scope: {"rows": scope.settings.explained_rows},
    applies=_is_explained,
    needs=("collect", "fit"),
    seconds=lambda scope: (3 + _explained_rows(scope) * 5e-3) * _tree_factor(scope),
    file="summary.json",
    command=("explain", "shapley"),
    is_thinned=lambda subject: bool(subject.seed),
    doing="explaining",
)
SHAPLEY = Step(
    "shapley",
    "Explain the policy itself, by the Shapley values of its own probabilities.",
    f"{_HERE}.own_shapley:own_shapley",
    dict[str, PolicySummary],  # by target
    options=_shapley_options,
    applies=_is_explained,
    seconds=_shapley_seconds,
    is_thinned=lambda subject: bool(subject.seed),
)
CHECKS = Step(
    "checks",
    "Test the surrogate's explanations against the policy itself.",
    f"{_HERE}.checks:checks",
    Checks,
    options=lambda scope: {"rows": max(_evidence_rows(scope) // 8, 4)},
    applies=_is_explained,
    needs=("train", "explain"),
    seconds=lambda scope: (0.3 + _evidence_rows(scope) / 480) * (scope.scenario.k / 5) ** 1.3,
)
RULES = Step(
    "rules",
    "Imitate the policy with a handful of rules.",
    f"{_HERE}.rules:rules",
    list[RuleSet],  # smallest first
    options=lambda scope: {
        "rows": max(scope.settings.rows // 4, 1_000),
        "requests": scope.settings.requests,
        "counts": scope.settings.rule_counts,
    },
    applies=_is_explained,
    seconds=lambda scope: 0.3 + scope.settings.requests * 4e-6 * network_factor(scope.scenario),
)
MATURITY = Step(
    "maturity",
    "Measure and explain every checkpoint.",
    f"{_HERE}.maturity:maturity",
    list[Checkpoint],  # earliest first
    options=lambda scope: {
        "rows": max(scope.settings.rows // 10, 1_000),
        "requests": scope.settings.requests,
        "explained_rows": max(_evidence_rows(scope) // 5, 10),
        "forest": scope.settings.checkpoint_forest,
    },
    applies=lambda scope: scope.is_explained and scope.kind.training is not None,
    seconds=lambda scope: 0.5 + scope.simulating(5 * scope.settings.requests),
)
IMITATORS = Step(
    "imitators",
    "Fit every family of surrogates at every checkpoint.",
    f"{_HERE}.imitators:imitators",
    dict[int, Fit],  # by training step
    options=lambda scope: {
        "rows": max(scope.settings.rows // 10, 1_000),
        "search": scope.settings.grid_search,
    },
    # Only the paper's claims need it, and they are judged on the recipe of the paper's simulator.
    applies=lambda scope: TRAIN.applies(scope) and scope.settings.recipe.name == "optical-rl-gym",
    seconds=lambda scope: 1 + scope.settings.rows * 1.5e-4 * _tree_factor(scope),
)
ASSESS: Step[None] = Step(
    "assess",
    "Cut each link and change the traffic, so that the agent's assessment opens at once.",
    "xrlcore.assessment.stored:assess_step",
    None,  # `assessment` reads it
    # An assessment has a budget of its own, which would be most of a small study's time.
    applies=lambda scope: scope.subject.seed == 0 and scope.settings.requests >= ASSESSED_FROM,
    seconds=lambda scope: (
        15 * network_factor(scope.scenario) * len(scope.scenario.topology.links) / 22
    ),
)

STEPS: list[Step[Any]] = [
    *(TRAIN, _TRAIN_PRICED, SCORE, LOADS),
    *(COLLECT, FIT, EXPLAIN, SHAPLEY),
    *(CHECKS, RULES, MATURITY, IMITATORS),
    ASSESS,
]
"""Each comes after those that it needs."""


def step_names() -> list[str]:
    return list(dict.fromkeys(step.name for step in STEPS))


def register_step(step: Step[Any]) -> None:
    """Add a step to every study that is run afterwards."""
    if step.name in step_names():
        raise InputError(f"The name {quote(step.name)} is taken. Give your step another.")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", step.name):
        raise InputError(f"Bad name {quote(step.name)}: use lower-case letters, digits and '_'.")
    for need in step.needs:
        if need not in step_names():
            raise unknown("step", need, step_names())
    STEPS.append(step)
