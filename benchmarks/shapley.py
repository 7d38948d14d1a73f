"""The policy's own Shapley values: how fast they come, and how close they are to shap's."""

from __future__ import annotations

import numpy as np

from xrlcore.attribution.dataset import TEST_SEEDS, collect_decisions
from xrlcore.attribution.shapley import explainer_of
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array


def cosines_with_shap(policy: Policy, rows: int, states: int, coalitions: int) -> list[float]:
    """Our values for the action taken against Kernel SHAP's, whose background is other states."""
    decisions = collect_decisions(policy, 30_000, seeds=TEST_SEEDS)
    generator, cosines = np.random.default_rng(0), []
    background = generator.choice(decisions.features, states, replace=False)
    for row in generator.choice(len(decisions), rows, replace=False):
        features, action = decisions.features[row], decisions.action[row]
        ours = explainer_of(policy).by_feature(features).values[:, action]
        theirs = _kernel_shap(policy, features, background, coalitions)[:, action]
        cosines.append(float(ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)))
    return cosines


def _kernel_shap(policy: Policy, features: Array, background: Array, coalitions: int) -> Array:
    from shap import KernelExplainer

    def worth(kept: Array) -> Array:
        mixed = (np.where(one > 0, features, background) for one in kept)
        return np.array([policy.probabilities(s, policy.columns.masks(s)).mean(0) for s in mixed])

    np.random.seed(0)  # noqa: NPY002 - shap draws from the global generator
    explainer = KernelExplainer(worth, np.zeros((1, len(features))))
    return np.asarray(explainer.shap_values(np.ones(len(features)), nsamples=coalitions, l1_reg=0))
