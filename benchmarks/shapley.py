"""How right the explanations are: `python -m benchmarks.shapley`. It takes some minutes."""

from __future__ import annotations

import numpy as np

from benchmarks.measure import heading, row
from xrlcore import Run, explanations
from xrlcore.attribution.dataset import TEST_SEEDS, collect_decisions
from xrlcore.attribution.shapley import explainer_of
from xrlcore.diagnosis.hotspots import rank_links
from xrlcore.diagnosis.link_summary import link_summary
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array


def cosines_with_shap(policy: Policy, rows: int, states: int, coalitions: int) -> list[float]:
    """Our values for the action taken against Kernel SHAP's, whose background is other states."""
    decisions = collect_decisions(policy, 30_000, seeds=TEST_SEEDS)
    generator, cosines = np.random.default_rng(0), []
    background = generator.choice(decisions.features, states, replace=False)
    for at in generator.choice(len(decisions), rows, replace=False):
        features, action = decisions.features[at], decisions.action[at]
        ours = explainer_of(policy).by_feature(features).values[:, action]
        theirs = kernel_shap(policy, features, background, coalitions)[:, action]
        cosines.append(float(ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)))
    return cosines


def kernel_shap(policy: Policy, features: Array, background: Array, coalitions: int) -> Array:
    from shap import KernelExplainer

    def worth(kept: Array) -> Array:
        mixed = (np.where(one > 0, features, background) for one in kept)
        return np.array([policy.probabilities(s, policy.columns.masks(s)).mean(0) for s in mixed])

    np.random.seed(0)  # noqa: NPY002 - shap draws from the global generator
    explainer = KernelExplainer(worth, np.zeros((1, len(features))))
    return np.asarray(explainer.shap_values(np.ones(len(features)), nsamples=coalitions, l1_reg=0))


def gain_correlation(run: Run) -> float:
    """Of each link's mean share in 400 rejections with the fall in blocking if it is unlimited."""
    shares, reliefs = link_summary(run).mean_shares, rank_links(run.replay(), None, 200_000).links
    pairs = [(shares[relief.link], relief.fall.mean) for relief in reliefs]
    return float(np.corrcoef(pairs, rowvar=False)[0, 1])


def main() -> None:
    heading("Own values", ["Agent", "Cosine with Kernel SHAP", "Surrogate: cosine", "Same top"])
    for run in Run("operator", "masked"), Run("operator", "allowed"), Run("paper", "allowed"):
        cosines = cosines_with_shap(run.open_policy(), rows=15, states=500, coalitions=1_000)
        imitated = explanations(run, "action").against(run.open_policy())
        assert imitated
        figures = f"{np.median(cosines):.3f}", f"{imitated.cosine:.2f}", f"{imitated.same_top:.0%}"
        row(f"{run.scenario} {run.policy}", *figures)
    heading("Link shares", ["Policy on `operator`", "Correlation with the gain from relief"])
    for policy in "masked", "ksp-ff":
        row(policy, f"{gain_correlation(Run('operator', policy)):.2f}")


if __name__ == "__main__":
    main()
