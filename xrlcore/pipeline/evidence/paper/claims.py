"""The claims of Ayoub, Natalino and Monti (OFC 2024), each judged by a stated rule."""

from __future__ import annotations

from collections import Counter
from statistics import fmean

from xrlcore.attribution.choices import FAMILIES
from xrlcore.attribution.fidelity import MIN_CLASS_ROWS
from xrlcore.attribution.results import Fidelity
from xrlcore.pipeline.evidence.blocking import difference, episode_reward
from xrlcore.pipeline.evidence.importance import effective_routes, of_largest, shares
from xrlcore.pipeline.evidence.paper.agents import FOREST, Stage
from xrlcore.pipeline.evidence.paper.insets import inset_claims
from xrlcore.pipeline.evidence.paper.verdicts import (
    CALIBRATED,
    FAILS,
    HOLDS,
    UNANIMOUS,
    UNKNOWN,
    Claim,
    unanimous,
)
from xrlcore.pipeline.evidence.seeds import ALIKE, SIGNIFICANT, contrast
from xrlcore.policies.registry import VARIANTS
from xrlcore.sim.records import FREE_PATH, REQUEST_FEATURES
from xrlcore.sim.scenario import EPISODE_REQUESTS
from xrlcore.text import plural, span

MASKING_GAIN = 0.13
FEATURE_6 = REQUEST_FEATURES + FREE_PATH
PAPER_FIDELITY = {  # its Fig. 1: the lowest and highest over folds
    "allowed": {"accuracy": (0.84, 0.94), "macro_f1": (0.75, 0.85), "reject": (0.75, 1.0)},
    "penalized": {"accuracy": (0.77, 0.91), "macro_f1": (0.74, 0.84), "reject": (0.67, 0.9)},
    "masked": {"accuracy": (0.84, 0.94), "macro_f1": (0.77, 0.84), "reject": (0.75, 1.0)},
}


def _reward(stage: Stage, variant: str) -> float | None:
    scores = stage.scores(variant)
    return episode_reward(scores, VARIANTS[variant]) if scores else None


def _penalty(stage: Stage) -> Claim:
    before, after = _reward(stage, "allowed"), _reward(stage, "penalized")
    claim = Claim(
        "Penalty",
        "Episode reward falls by 60% from allowed to penalized.",
        "The fall follows from the share of requests blocked. The paper states no load, and the "
        "paper scenario's was chosen from this very figure. At any other load it tells nothing.",
    )
    if not before or after is None:
        return claim
    change, verdict = after / before - 1, CALIBRATED if stage.is_papers_setting else UNKNOWN
    finding = f"From {before:.0f} to {after:.0f}: {change:+.1%}."
    return claim.judged(finding, verdict, f"{change:+.0%}")


def _masking(stage: Stage) -> Claim:
    claim = Claim(
        "Masking",
        f"Masking raises episode reward by {MASKING_GAIN:.0%}.",
        "Holds if the 95% interval of the gain from penalized to masked lies above half of that, "
        "and does not if it lies below. It takes two seeds.",
    )
    before = _reward(stage, "penalized")
    masked, penalized = stage.scores("masked"), stage.scores("penalized")
    if before is None or not masked:
        return claim
    if before <= 0:
        return claim.judged(f"penalized earns {before:.0f}, so a ratio means nothing.", UNKNOWN)
    gap = difference(masked, penalized)
    # Each further rejection turns a reward of 1 into -1, so the bounds also change places.
    gain, high, low = (-2 * EPISODE_REQUESTS * more / before for more in gap)
    seeds, half = min(len(masked), len(penalized)), MASKING_GAIN / 2
    verdict = HOLDS if low > half else FAILS
    if seeds < 2 or low <= half <= high:
        verdict = UNKNOWN
    finding = f"{gain:+.2%} ({low:+.2%} to {high:+.2%}), over {plural(seeds, 'seed')}."
    return claim.judged(finding, verdict, f"{gain:+.1%}")


def _best_imitator(stage: Stage) -> Claim:
    claim = Claim(
        "Best imitator",
        "A Random Forest imitates every agent best.",
        f"It has an agent's best cross-validated macro F1. {UNANIMOUS} Our forests are bounded in "
        "leaves and rows, to keep exact SHAP quick; the paper gives no sizes.",
    )
    if not (fits := [agent.fit for agent in stage.agents if agent.fit]):
        return claim
    if any(fit.families.keys() != FAMILIES.keys() for fit in fits):
        return claim.judged("It takes all three families of surrogates.", UNKNOWN)
    wins = Counter(fit.chosen for fit in fits)

    def described(family: str) -> str:
        score = fmean(f.macro_f1 for fit in fits for f in fit.families[family].folds)
        return f"{FAMILIES[family]} wins {wins[family]} (mean macro F1 {score:.3f})"

    finding = f"Of {plural(len(fits), 'agent')}: {', '.join(map(described, FAMILIES))}."
    verdict = unanimous([fit.chosen == FOREST for fit in fits])
    return claim.judged(finding, verdict, f"{wins[FOREST]} of {len(fits)}")


def fold_values(folds: list[Fidelity], measure: str) -> list[float]:
    """One of PAPER_FIDELITY's measures in each fold; reject's precision only where it is common."""
    if measure != "reject":
        return [getattr(fold, measure) for fold in folds]
    return [fold.precision[-1] or 0 for fold in folds if fold.rows[-1] >= MIN_CLASS_ROWS]


def _fidelity(stage: Stage) -> Claim:
    claim = Claim(
        "Fidelity",
        "The forest imitates closely: accuracy 0.77 to 0.94, F1 0.74 to 0.85, and precision for "
        "reject 0.67 to 1.",
        f"An agent's worst fold reaches the paper's lowest for its variant, in each. {UNANIMOUS}",
    )
    agents = [(one.subject.name, one.fit.families[FOREST].folds) for one in stage.agents if one.fit]
    if not agents:
        return claim
    reached = [
        all(
            value >= lowest
            for measure, (lowest, _) in PAPER_FIDELITY[name].items()
            for value in fold_values(folds, measure)
        )
        for name, folds in agents
    ]
    folds = [fold for _, own in agents for fold in own]
    accuracy, f1, reject = (fold_values(folds, m) for m in ("accuracy", "macro_f1", "reject"))
    finding = f"Accuracy {span(accuracy)}, F1 {span(f1)}"
    finding += f", precision for reject {span(reject)}" if reject else ""
    finding += f"; reached by {sum(reached)} of {plural(len(agents), 'agent')}."
    if absent := [name for name, own in agents if not fold_values(own, "reject")]:
        finding += f" Reject is absent or rare for {plural(len(absent), 'agent')}."
    return claim.judged(finding, unanimous(reached), f"accuracy {span(accuracy)}")


def _variants_differ(stage: Stage) -> Claim:
    claim = Claim(
        "Variants differ",
        "The variants lead agents to weigh features differently.",
        f"Holds if variants differ more than seeds do, at p ≤ {SIGNIFICANT}. Does not if there are "
        f"seeds enough for that test, and variants differ at most {ALIKE} times as much.",
    )
    explained = {one.subject: one.importance for one in stage.agents if one.importance is not None}
    if not (found := contrast({agent: shares(values) for agent, values in explained.items()})):
        return claim.judged("It takes two variants with two seeds each.", UNKNOWN)
    return claim.judged(
        f"{found.between_variants:.1%} of importance moves between variants, and "
        f"{found.between_seeds:.1%} between seeds (p = {found.p_value:.2g}).",
        {"variant": HOLDS, "seed": FAILS}.get(found.verdict, UNKNOWN),
        f"p = {found.p_value:.2g}",
    )


def _feature_6(stage: Stage, variant: str) -> Claim:
    leads = variant == "allowed"
    claim = Claim(
        f"Feature 6, {variant}",
        f"Route 1's free slots matter {'most' if leads else 'little'} to {variant}.",
        f"A seed {'ranks it first' if leads else 'gives it under half of the top'}. {UNANIMOUS}",
    )
    if not (seeds := [of_largest(values) for values in stage.importances(variant)]):
        return claim
    sizes = [float(seed[FEATURE_6]) for seed in seeds]
    ranks = [int((seed > seed[FEATURE_6]).sum()) + 1 for seed in seeds]
    return claim.judged(
        f"Rank {span(ranks, 'd')} of {len(seeds[0])}, at {span(sizes)} of the top feature, over "
        f"{plural(len(seeds), 'seed')}.",
        unanimous([size == 1 if leads else size < 0.5 for size in sizes]),
        f"rank {span(ranks, 'd')}",
    )


def _evenness(stage: Stage) -> Claim:
    claim = Claim(
        "Even routes",
        "Masking spreads importance more evenly over the routes.",
        "Holds if every masked agent is more even than every unmasked one, and does not if they "
        "are no more even on average. It takes two of each.",
    )
    masked, others = (
        [effective_routes(values, stage.columns) for values in stage.importances(*variants)]
        for variants in (["masked"], ["allowed", "penalized"])
    )
    if not masked or not others:
        return claim
    verdict = HOLDS if min(masked) > max(others) else UNKNOWN
    verdict = FAILS if fmean(masked) <= fmean(others) else verdict
    return claim.judged(
        f"Importance is spread as if over {span(masked)} routes with masks, and {span(others)} "
        f"without, of {stage.columns.k}.",
        verdict if min(len(masked), len(others)) > 1 else UNKNOWN,
        f"{fmean(masked):.1f} against {fmean(others):.1f}",
    )


def paper_claims(stage: Stage) -> list[Claim]:
    judges = _penalty, _masking, _best_imitator, _fidelity, _variants_differ
    return [
        *(judge(stage) for judge in judges),
        *(_feature_6(stage, variant) for variant in ("allowed", "masked")),
        _evenness(stage),
        *inset_claims(stage),
    ]
