"""The policy's own reasons for a decision, from its Shapley values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xrlcore.attribution.shapley import Shapley, explainer_of
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.progress import Progress, silent

if TYPE_CHECKING:
    from xrlcore.attribution.imitation import Attribution


def by_group(diagnosis: Diagnosis) -> Shapley:
    moment = diagnosis.moment
    return explainer_of(moment.policy, diagnosis.replay.traffic).by_group(moment.features)


def by_feature(diagnosis: Diagnosis) -> Shapley:
    moment = diagnosis.moment
    return explainer_of(moment.policy, diagnosis.replay.traffic).by_feature(moment.features)


def by_surrogate(diagnosis: Diagnosis, progress: Progress = silent) -> Attribution:
    """TreeSHAP of the policy's `outcome` surrogate, which is fitted first if there is none."""
    from xrlcore.pipeline.run_explanations import explanations

    return explanations(diagnosis.run, "outcome", progress).of(diagnosis.moment)
