"""A decision in two plain sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from xrlcore.diagnosis.causes import RouteCheck, largest_block
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.text.labels import (
    request_label,
    slots_label,
)
from xrlcore.sim.features import route_label
from xrlcore.sim.network import Network
from xrlcore.sim.replay import Moment
from xrlcore.text import plural


class Verdict(NamedTuple):
    headline: str  # what happened
    detail: str  # the numbers behind it

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def cause_text(network: Network, check: RouteCheck, link: int | None = None) -> str:
    """The route's cause as a clause. It names `link` if that is a bottleneck, else the tightest."""
    if check.fits:
        return f"its largest gap is {plural(check.largest_block, 'slot')}"
    if check.cause == "out_of_reach":
        return f"no modulation reaches {check.route.km:,.0f} km"
    if check.cause == "continuity":
        return "each link has room, but not at the same slots"
    named = (hop for hop in check.bottlenecks if check.route.links[hop] == link)
    hop = next(named, check.bottlenecks[0])
    name, free = network.grid_label(check.route.grids[hop]), check.free[hop]
    total = plural(int(free.sum()), "free slot")
    if check.cause == "link_down":
        return f"{name} is cut"
    if check.cause == "capacity":
        return f"{name} has only {total}" if free.any() else f"{name} is full"
    return f"{name} has {total}, but at most {largest_block(free)} side by side"


def verdict_of(moment: Moment, checks: Sequence[RouteCheck] | None = None) -> Verdict:
    """Pass `checks` if `check_routes` has already run."""
    return verdict(Obstacles(moment, checks))


def verdict(obstacles: Obstacles) -> Verdict:
    moment, checks = obstacles.moment, obstacles.checks
    request, picked = request_label(moment), route_label(moment.action)
    fitting = [x for x, check in enumerate(checks) if check.fits]
    if moment.accepted:
        return Verdict(f"Accepted on {picked}.", _acceptance(moment, checks, len(fitting)))
    if not checks:
        return Verdict("Rejected: there is no route.", f"No candidate route serves {request}.")
    if not fitting:
        detail = f"{request} {_shortfall(obstacles)}. {_largest_share(obstacles)}"
        return Verdict("Rejected: no route had room.", detail.strip())
    best = checks[fitting[0]]
    room = (
        f"{route_label(fitting[0])} had a gap of {plural(best.largest_block, 'slot')} "
        f"for the {best.needed} needed"
    )
    if moment.verdict == "declined":
        return Verdict(
            "Rejected: the policy declined it, although there was room.", f"For {request}, {room}."
        )
    headline = f"Rejected: the policy picked {picked}, which had no room."
    if moment.action >= len(checks):
        return Verdict(headline, f"{request} has only {plural(len(checks), 'route')}; {room}.")
    return Verdict(headline, f"{request} {_shortfall(obstacles)}; {room}.")


def _shortfall(obstacles: Obstacles) -> str:
    x, link = obstacles.focus
    check = obstacles.checks[x]
    cause = cause_text(obstacles.network, check, link)
    if check.cause in ("link_down", "out_of_reach"):
        return f"cannot use {route_label(x)}: {cause}"
    needs = (
        f"needed {plural(check.needed, 'adjacent slot')} on {route_label(x)}, "
        f"whose largest gap was {check.largest_block}"
    )
    # A cause that names another link would point away from the one that counts most.
    if check.cause == "continuity" or link in (None, *check.bottleneck_links):
        return f"{needs}: {cause}"
    return needs


def _largest_share(obstacles: Obstacles) -> str:
    if (link := obstacles.focus.link) is None:
        return ""
    share = f"{obstacles.shares.by_link[link]:.0%}"
    if others := len(obstacles.leading_links) - 1:
        share += f", tied with {plural(others, 'other link')}"
    name, check = (
        obstacles.network.topology.link_label(link),
        obstacles.checks[obstacles.focus.route],
    )
    if check.cause != "continuity" and link in check.bottleneck_links:
        name = "That link"  # the cause has just named it
    return f"{name} has the largest share of the rejection ({share})."


def _acceptance(moment: Moment, checks: Sequence[RouteCheck], fitting: int) -> str:
    route = checks[moment.action].route
    placed = (
        f"{request_label(moment)} took {slots_label(moment.slot, moment.width)} "
        f"over {plural(route.hops, 'link')} and {route.km:,.0f} km"
    )
    if len(checks) == 1:
        return f"{placed}, on its only route."
    others = f"{fitting} of {len(checks)} routes had room"
    if moment.action == 0:
        return f"{placed}; {others}."
    return f"{placed}; {others}, {'including' if checks[0].fits else 'but not'} {route_label(0)}."
