"""Carrying a request in another transceiver mode than the one that its route gives it.

A route's own mode is the narrowest that serves it, so no other that serves it fits in one piece.
That leaves two ways: carriers in separate gaps, or a mode that uses up some of the margin.
"""

from __future__ import annotations

from typing import NamedTuple

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.network.modes import Mode
from xrlcore.sim.interventions.by_hand import carrier_slots, margin_left


class OtherMode(NamedTuple):
    choice: int
    mode: Mode
    slots: tuple[int, ...]  # the first of each carrier
    width: int  # of one carrier
    margin_db: float  # what is left of it; the scenario's, if none is used


def best_other_mode(obstacles: Obstacles) -> OtherMode | None:
    """The one that keeps most of the margin, then has the fewest carriers, then the narrowest."""
    moment, network, found = obstacles.moment, obstacles.network, []
    for mode in moment.policy.scenario.transceivers or ():
        width = network.width_in(mode, mode.gbps)
        for choice, check in enumerate(obstacles.checks):
            margin = margin_left(check.route, mode)
            slots = carrier_slots(check.spectrum, check.route, mode, moment.bit_rate)
            if slots and margin is not None:
                found.append(OtherMode(choice, mode, slots, width, margin))
    return min(
        found,
        key=lambda each: (-each.margin_db, len(each.slots), each.width, each.choice),
        default=None,
    )
