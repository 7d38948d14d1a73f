"""Whose SHAP values a page shows, the policy's own or a surrogate's, and fetching them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ui import fields
from ui.background import in_stages, later
from xrlcore.attribution import captions
from xrlcore.attribution.choices import FAMILIES, TARGETS, Target
from xrlcore.attribution.explanations import Explanations
from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.pipeline import run_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.sim.features import action_labels

_TARGET_LABELS = {"outcome": "What happened", "action": "What it chose"}
_TARGET_HELP = (
    "**What happened** (`outcome`) counts every request that was not carried as rejected. "
    "**What it chose** (`action`, the paper's label) counts only the reject action."
)
_PAPER_HELP = (
    "The paper explains a *surrogate*, a tree model that imitates the policy. It may copy the "
    "decisions and still lean on other features. Switched off, the values are the policy's own."
)
_CHOSEN = "chosen"


class Method(NamedTuple):
    target: Target
    by_surrogate: bool = False
    family: str | None = None  # by default the one that the study chose


def choose_action(k: int, default: int, key: str) -> int:
    names = action_labels(k)
    return fields.select(
        "Pushes towards", key, range(len(names)), default, format_func=names.__getitem__, width=140
    )


def choose_target(default: Target = "outcome") -> Target:
    label = _TARGET_LABELS.__getitem__
    return fields.select(
        "Explain", "target", TARGETS, default, format_func=label, help=_TARGET_HELP, width=155
    )


def use_surrogate() -> bool:
    return fields.toggle("The paper's method", "surrogate", help=_PAPER_HELP)


def choose_method(runs: Sequence[Run], action: int) -> Method:
    by_surrogate, family = use_surrogate(), _CHOSEN
    if by_surrogate:
        labels = {_CHOSEN: "Best fit", **FAMILIES}
        family = fields.select("Surrogate", "family", labels, format_func=labels.get, width=150)
    # A route is a choice of the policy's, but a request is also rejected when its route is full.
    is_route = action < runs[0].open_scenario().k
    target: Target = "action" if is_route and not by_surrogate else "outcome"
    if not all(run.open_policy().uses_mask for run in runs):
        target = choose_target(target)
    return Method(target, by_surrogate, None if family == _CHOSEN else family)


def explanations_of(run: Run, method: Method) -> Explanations | None:
    """None while the first values are being computed; progress then stands here."""
    if method.by_surrogate:
        return surrogate_of(run, method)
    trace = run.replay().traffic if run.trace else None
    return run_explanations.stored_own(run, method.target) or in_stages(
        ("own values", run.open_policy(), trace, method.target),
        f"Explaining {run.policy}",
        partial(run_explanations.first_look, run, method.target),
        partial(run_explanations.explanations, run, method.target, source="policy"),
    )


def surrogate_of(run: Run, method: Method) -> SurrogateExplanations | None:
    """One that was fitted at this run's load."""
    target = method.target
    family = method.family or run_explanations.chosen_family(run, target)
    return run_explanations.stored_explanations(run, target, family) or later(
        ("surrogate", run.open_policy(), target, family),
        f"Fitting {FAMILIES[family]} to {run.policy}. It is kept for next time.",
        lambda progress: run_explanations.explanations(run, target, progress, family=family),
    )


def trust(found: Explanations, run: Run, action: int) -> str:
    """For a plot's caption. A surrogate's agreement with the policy's own values fills in."""
    sentences = [captions.trust(found)]
    if isinstance(found, SurrogateExplanations):
        compare = partial(found.against, run.open_policy())
        measured = later(("agreement", found), "Comparing with the policy's own", compare)
        sentences += [captions.agreement(measured), captions.rarity(found, action)]
    return " ".join(filter(None, sentences))
