"""A diagnosis together with the findings that take other policies, simulation or shap."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis.costs import Costs, costs_of
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.forks import Fork, fork, has_choice
from xrlcore.diagnosis.opinions import Opinion, from_the_start, in_this_state, other_policies
from xrlcore.diagnosis.reasons import by_feature, by_group, by_surrogate
from xrlcore.errors import MissingLibraryError
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.progress import Progress, part, silent

if TYPE_CHECKING:
    from xrlcore.attribution.explanations import Attribution


@dataclass
class Findings:
    """A part is None where it was not asked for, or does not apply."""

    diagnosis: Diagnosis
    opinions: list[Opinion] = field(default_factory=list)  # in this exact state
    replayed: dict[str, Opinion] | None = None  # each policy from request 0
    costs: Costs | None = None  # in place of the next three, for a policy that decides by cost
    groups: Shapley | None = None
    features: Shapley | None = None
    surrogate: Attribution | None = None
    fork: Fork | None = None


def investigate(diagnosis: Diagnosis, full: bool = False, progress: Progress = silent) -> Findings:
    """`full` adds the slow parts: replays, single features, the surrogate and the fork."""
    run, moment = diagnosis.run, diagnosis.moment
    names = other_policies(run)
    findings = Findings(diagnosis, [in_this_state(run, moment, name) for name in names])
    if isinstance(moment.policy, CostPolicy):
        findings.costs = costs_of(moment)
    if moment.policy.uses_features:
        findings.groups = by_group(diagnosis)
    if not full:
        return findings
    replays, fitting, forking = (part(progress, stage, 3) for stage in range(3))
    findings.replayed = {
        name: from_the_start(run, moment.number, name, part(replays, at, len(names)))
        for at, name in enumerate(names)
    }
    if moment.policy.uses_features:
        findings.features = by_feature(diagnosis)
        try:
            findings.surrogate = by_surrogate(diagnosis, fitting)
        except MissingLibraryError as error:
            logging.getLogger("xrlcore").warning("The surrogate is left out. %s", error)
    if has_choice(moment):
        findings.fork = fork(diagnosis.replay, moment, progress=forking)
    return findings
