"""Whether a surrogate's explanations are also the policy's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.attribution.choices import Target
from xrlcore.intervals import Interval
from xrlcore.pipeline.evidence.importance import rank_agreement, sizes
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import CHECKS, EXPLAIN

AGREEMENT = 0.7
"""Two rankings agree if their rank correlation reaches this."""
FEW = 3  # features replaced, in the figures quoted from a deletion curve


class Trust(NamedTuple):
    policy: str
    seed: int | None
    family: str  # the chosen one
    direct: float | None  # rank correlation with the policy's own Shapley values
    same_top: float
    families: dict[str, float | None]  # rank correlation with each other family
    changed_by_top: float  # share of decisions, with FEW features replaced
    changed_at_random: float
    gain: Interval  # of top-first over random, along the whole deletion curve

    @property
    def passed(self) -> dict[str, bool]:
        passed = {
            "direct": (self.direct or 0) >= AGREEMENT,
            "families": all((value or 0) >= AGREEMENT for value in self.families.values()),
            "deletion": self.gain.low > 0,
        }
        if not self.families:  # the study fitted only one
            del passed["families"]
        return passed


def trust(measured: Measurements, target: Target) -> list[Trust]:
    """For each policy that takes more than one action: there is nothing to rank otherwise."""
    found = []
    for subject, checks in measured.of(CHECKS).items():
        summary = measured.of(EXPLAIN).get(subject)
        if not summary or len(summary[target].classes) < 2:
            continue
        chosen, direct, curve = summary[target].family, checks.direct, checks.deletion[target]
        families = {
            family: rank_agreement(sizes(summary, target, chosen), sizes(summary, target, family))
            for family in summary[target].importance
            if family != chosen
        }
        found.append(
            Trust(
                policy=subject.name,
                seed=subject.seed,
                family=chosen,
                direct=rank_agreement(direct.surrogate, direct.policy),
                same_top=direct.same_top,
                families=families,
                changed_by_top=float(np.interp(FEW, curve.counts, curve.top)),
                changed_at_random=float(np.interp(FEW, curve.counts, curve.random)),
                gain=Interval(*curve.gain),
            )
        )
    return found
