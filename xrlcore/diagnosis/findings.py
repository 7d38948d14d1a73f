"""A diagnosis together with the findings that take simulation or shap."""

from __future__ import annotations

from dataclasses import dataclass, field

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.forks import Fork, fork, has_choice
from xrlcore.diagnosis.opinions import Opinion, from_the_start, in_this_state, other_policies
from xrlcore.diagnosis.reasons import by_feature, by_group
from xrlcore.pipeline.shapley import Shapley
from xrlcore.progress import Progress, part, silent


@dataclass
class Findings:
    """A part is None where it was not asked for, or does not apply."""

    diagnosis: Diagnosis
    opinions: list[Opinion] = field(default_factory=list)  # in this exact state
    replayed: dict[str, Opinion] | None = None  # each policy from request 0
    groups: Shapley | None = None
    features: Shapley | None = None
    fork: Fork | None = None


def investigate(diagnosis: Diagnosis, full: bool = False, progress: Progress = silent) -> Findings:
    """`full` adds the slow parts: replays of the other policies, single features, and the fork."""
    run, moment = diagnosis.run, diagnosis.moment
    names = other_policies(run)
    findings = Findings(diagnosis, [in_this_state(run, moment, name) for name in names])
    if moment.policy.uses_features:
        findings.groups = by_group(diagnosis)
    if full:
        findings.replayed = {
            name: from_the_start(
                run, moment.number, name, part(part(progress, 0, 2), at, len(names))
            )
            for at, name in enumerate(names)
        }
        if moment.policy.uses_features:
            findings.features = by_feature(diagnosis)
        if has_choice(moment):
            findings.fork = fork(diagnosis.replay, moment, progress=part(progress, 1, 2))
    return findings
