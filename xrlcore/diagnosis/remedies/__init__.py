"""What would let a request in. Each remedy is a what-if, which `tried` puts to the simulator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.remedies.elsewhere import shortest_with_room
from xrlcore.diagnosis.remedies.other_mode import OtherMode, best_other_mode
from xrlcore.diagnosis.remedies.rearrange import Rearrangement, Search
from xrlcore.sim.interventions import Intervention, effects
from xrlcore.sim.records import NO_ROOM, VERDICTS
from xrlcore.sim.route import Route


class Lower(NamedTuple):
    bit_rate: float
    choice: int


class Later(NamedTuple):
    """Relies on hindsight: no policy knows when lightpaths end."""

    wait: float
    choice: int


class Elsewhere(NamedTuple):
    route: Route
    slot: int
    width: int


class Moves(NamedTuple):
    found: Rearrangement | None
    complete: bool  # False if the search ran out of tries


class Outcome(NamedTuple):
    verdict: str
    action: int


@dataclass(frozen=True, eq=False)
class Remedies:
    """Each is worked out when it is first read, and is None if there is no such remedy."""

    obstacles: Obstacles

    @property
    def needed(self) -> bool:
        """No candidate has room. Otherwise no other route, mode or move is looked for."""
        return not self.obstacles.with_room

    @cached_property
    def lower(self) -> Lower | None:
        """The highest whole Gb/s that fits now."""
        rates = [check.route.highest_rate(check.largest_block) for check in self.obstacles.checks]
        return Lower(max(rates), rates.index(max(rates))) if any(rates) else None

    def lower_among(self, rates: Sequence[float]) -> Lower | None:
        """The highest of these rates that is below the request's, and fits now."""
        for rate in sorted(rates, reverse=True):
            for x, check in enumerate(self.obstacles.checks):
                is_lower = rate < self.obstacles.moment.bit_rate
                if is_lower and 0 < check.route.slots_needed(rate) <= check.largest_block:
                    return Lower(rate, x)
        return None

    @cached_property
    def later(self) -> Later | None:
        now, occupancy = self.obstacles.moment.arrival, self.obstacles.occupancy
        times = [max(occupancy.opening_time(check), now) for check in self.obstacles.checks]
        time = min(times, default=math.inf)
        return Later(time - now, times.index(time)) if time < math.inf else None

    @cached_property
    def elsewhere(self) -> Elsewhere | None:
        moment = self.obstacles.moment
        route = shortest_with_room(moment) if self.needed else None
        if route is None:
            return None
        width = route.slots_needed(moment.bit_rate)
        return Elsewhere(route, moment.before.spectrum().first_fit(route, width), width)

    @cached_property
    def other_mode(self) -> OtherMode | None:
        return best_other_mode(self.obstacles) if self.needed else None

    @cached_property
    def moves(self) -> Moves:
        nearest = self.obstacles.nearest
        if not self.needed or nearest is None:
            return Moves(None, complete=True)
        search = Search(self.obstacles.checks, self.obstacles.occupancy)
        found = search.best(nearest)
        return Moves(found, complete=bool(found) or not search.gave_up)

    def tried(self, remedy: Intervention) -> Outcome:
        """Apply it to a copy of the network. There is then room, but the policy may not use it."""
        moment = self.obstacles.moment
        simulator, request = moment.before.copy(), moment.request.copy()
        effects.apply(remedy, simulator, request)
        log = effects.decide([remedy], simulator, moment.policy, request[None])
        decision = log.decisions[0, 0]
        if decision["verdict"] == NO_ROOM:
            raise RuntimeError(f"The simulator found no room after the remedy {remedy}.")
        return Outcome(VERDICTS[decision["verdict"]], int(decision["action"]))
