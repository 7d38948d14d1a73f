"""The policy's own reasons for a decision, from its Shapley values."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from xrlcore.attribution.shapley import Shapley, feature_shapley, group_shapley, real_states
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.progress import Progress, silent

if TYPE_CHECKING:
    from xrlcore.attribution.explanations import Attribution

_background = lru_cache(maxsize=32)(real_states)


def by_group(diagnosis: Diagnosis, progress: Progress = silent) -> Shapley:
    policy, traffic = diagnosis.moment.policy, diagnosis.replay.traffic
    return group_shapley(policy, diagnosis.moment.features, _background(policy, traffic), progress)


def by_feature(diagnosis: Diagnosis, progress: Progress = silent) -> Shapley:
    policy, traffic = diagnosis.moment.policy, diagnosis.replay.traffic
    background = _background(policy, traffic)
    return feature_shapley(policy, diagnosis.moment.features, background, progress=progress)


def by_surrogate(diagnosis: Diagnosis, progress: Progress = silent) -> Attribution:
    """TreeSHAP of the policy's `outcome` surrogate, which is fitted first if there is none."""
    from xrlcore.pipeline.explained import explanations

    return explanations(diagnosis.run, "outcome", progress).of(diagnosis.moment)
