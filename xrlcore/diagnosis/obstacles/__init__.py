"""What the spectrum alone tells about one decision, and where to look first."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

from xrlcore.diagnosis.obstacles.blockers import Miss, Occupancy
from xrlcore.diagnosis.obstacles.causes import check_routes
from xrlcore.diagnosis.obstacles.shares import LinkShares, link_shares
from xrlcore.sim.replay import Moment

_LISTED = 10  # routes


class Focus(NamedTuple):
    """The verdict, the map and the spectrum all point here."""

    route: int  # among the candidates
    link: int | None = None  # the one with the largest share, if the rejection has shares


class Obstacles:
    """Each part is worked out when it is first read."""

    def __init__(self, moment: Moment) -> None:
        self.moment, self.network = moment, moment.network
        self.checks = check_routes(moment)

    @property
    def with_room(self) -> list[int]:
        """The candidates on which the request fits."""
        return [x for x, check in enumerate(self.checks) if check.fits]

    @cached_property
    def occupancy(self) -> Occupancy:
        return Occupancy(self.moment.before)

    @cached_property
    def misses(self) -> list[Miss | None]:
        """Each route's nearest miss. That of a route with room is its first fit."""
        return [self.occupancy.nearest_miss(x, check) for x, check in enumerate(self.checks)]

    @cached_property
    def nearest(self) -> Miss | None:
        """The fewest lightpaths whose removal lets the request in, and where it then goes."""
        return min(
            filter(None, self.misses),
            key=lambda miss: (len(miss.blockers), miss.choice != self.focus.route),
            default=None,
        )

    @cached_property
    def shares(self) -> LinkShares:
        moment = self.moment
        if moment.verdict != "no_room":
            return LinkShares({})
        return link_shares(moment.before, moment.routes, moment.bit_rate)

    @cached_property
    def focus(self) -> Focus:
        """The route that was picked; or the link that counts most, and the nearest miss over it."""
        if self.moment.verdict != "no_room":
            if self.moment.action < len(self.checks):
                return Focus(self.moment.action)
            return Focus(self.with_room[0] if self.with_room else 0)
        leaders = self.shares.leaders()
        crossing = [
            Focus(x, link)
            for x, check in enumerate(self.checks)
            for link in leaders
            if link in check.route.links
        ]
        return min(crossing, key=self._distance, default=Focus(0))

    def _distance(self, focus: Focus) -> tuple[float, ...]:
        """How far a route is from fitting, as a key to sort by.

        The fewest lightpaths in the way come first, and then the earlier route. Among its links,
        one that those lightpaths cross comes first, and then the tightest.
        """
        miss, check = self.misses[focus.route], self.checks[focus.route]
        tightness = (*check.bottleneck_links, *check.route.links).index(focus.link)
        if miss is None:
            return math.inf, focus.route, tightness
        is_crossed = any(focus.link in lightpath.route.links for lightpath in miss.blockers)
        return len(miss.blockers), focus.route, not is_crossed, tightness

    @property
    def listed(self) -> list[int]:
        """The candidates to show: the first few, the one in focus, and that of the nearest miss."""
        wanted = {*range(_LISTED), self.focus.route, self.nearest.choice if self.nearest else 0}
        return [x for x in range(len(self.checks)) if x in wanted]

    def in_the_way(self, x: int) -> Miss | None:
        """Route x's nearest miss; or, if it has room, whatever kept the request off the first."""
        if not self.checks:
            return None
        first = self.misses[0]
        return first if self.checks[x].fits and first and first.blockers else self.misses[x]
