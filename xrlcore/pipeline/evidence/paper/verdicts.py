"""A claim of the paper, with our measurement and the rule that judges it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "cannot tell"
CALIBRATED = "calibrated, not tested"
NOT_MEASURED = "Not measured: it takes agents that the study does not have, or has yet to explain."
UNANIMOUS = "Holds if so for all, and does not if for none; it takes at least two."


class Claim(NamedTuple):
    name: str
    paper: str  # what the paper says
    rule: str
    measured: str = NOT_MEASURED
    verdict: str = UNKNOWN
    figure: str = ""  # the measurement in a word or two

    def judged(self, measured: str, verdict: str, figure: str = "") -> Claim:
        return self._replace(measured=measured, verdict=verdict, figure=figure)


def unanimous(agents: Sequence[bool]) -> str:
    """One agent cannot tell a variant's habit from a seed's luck."""
    if len(agents) < 2 or len(set(agents)) > 1:
        return UNKNOWN
    return HOLDS if agents[0] else FAILS
