"""A study in two or three figures."""

from __future__ import annotations

from statistics import fmean
from typing import NamedTuple

from xrlcore.pipeline.evidence.records import blocking_records, surrogate_records
from xrlcore.pipeline.study import Study
from xrlcore.policies.registry import FIRST_FIT_HEURISTICS, VARIANTS


class Contest(NamedTuple):
    """An agent against the best heuristic that has the same freedom. Means over seeds."""

    agent: str
    blocking: float
    heuristic: str
    heuristic_blocking: float

    @property
    def change(self) -> float | None:
        """The agent's blocking relative to the heuristic's; None if that blocks nothing."""
        return self.blocking / self.heuristic_blocking - 1 if self.heuristic_blocking else None


def contests(study: Study) -> list[Contest]:
    """The best PPO variant against first-fit heuristics, and `priced` against MSCL."""
    seeds: dict[str, list[float]] = {}
    for record in blocking_records(study):
        seeds.setdefault(record["policy"], []).append(record["blocking"])
    found = []
    for sides in ((VARIANTS, FIRST_FIT_HEURISTICS), (["priced"], ["mscl"])):
        agent, heuristic = (
            min(((fmean(seeds[name]), name) for name in side if name in seeds), default=None)
            for side in sides
        )
        if agent and heuristic:
            found.append(Contest(agent[1], agent[0], heuristic[1], heuristic[0]))
    return found


def lowest_accuracy(study: Study) -> float | None:
    """Of the chosen surrogates of the agents' outcomes, on their test splits."""
    records = surrogate_records(study)
    chosen = (record for record in records if record["chosen"] and record["target"] == "outcome")
    return min((record["accuracy"] for record in chosen), default=None)
