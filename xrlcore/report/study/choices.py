"""What the reader of a study may pick, and what a section says until it has results."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from xrlcore.attribution.choices import FAMILIES, OWN, Target
from xrlcore.pipeline.evidence.importance import best_source
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.report.parts import Section

HOW_TO_RUN = "Train agents on the Studies page or with “xrl run”, which also resumes a study."
TARGET_MEANINGS = {
    "outcome": "what happened, so every request that was not carried counts as rejected",
    "action": "what the policy chose, as in the paper",
}


@dataclass(frozen=True)
class Choices:
    """What a reader may pick. A view that lacks the `policy` shows its first."""

    target: Target = "outcome"
    family: str | None = None  # by default the policies' own values, where the study has them
    policy: str = "masked"
    rules: int = 8

    def family_in(self, measured: Measurements) -> str:
        return self.family or best_source(measured, self.target)

    def source_in(self, measured: Measurements) -> str:
        """Where importance comes from, as a sentence."""
        if (family := self.family_in(measured)) == OWN:
            return "Importance is from the Shapley values of each policy's own probabilities."
        return (
            f"Importance is by the paper's method: from {FAMILIES[family]}, imitating "
            f"{TARGET_MEANINGS[self.target]}."
        )

    def policy_among(self, names: Iterable[str]) -> str:
        known = list(names)
        return self.policy if self.policy in known else known[0]


def waiting(title: str, what: str) -> list[Section]:
    return [Section(title, f"There are no {what} yet. {HOW_TO_RUN}")]
