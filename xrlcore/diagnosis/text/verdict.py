"""A decision in two plain sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from xrlcore.diagnosis.causes import RouteCheck, check_routes, largest_block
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


def cause_text(network: Network, check: RouteCheck) -> str:
    """The route's cause as a clause that names its tightest link."""
    if check.fits:
        return f"its largest gap is {plural(check.largest_block, 'slot')}"
    if check.cause == "out_of_reach":
        return f"no modulation reaches {check.route.km:,.0f} km"
    link, free = network.grid_label(check.bottleneck_grids[0]), check.free[check.bottlenecks[0]]
    if check.cause == "link_down":
        return f"{link} is cut"
    total = plural(int(free.sum()), "free slot")
    if check.cause == "capacity":
        return f"{link} has only {total}" if free.any() else f"{link} is full"
    if check.cause == "contiguity":
        return f"{link} has {total}, but at most {largest_block(free)} side by side"
    return f"each link has room, but not at the same slots ({link} is the tightest)"


def verdict_of(moment: Moment, checks: Sequence[RouteCheck] | None = None) -> Verdict:
    """Pass `checks` if `check_routes` has already run."""
    checks = check_routes(moment) if checks is None else checks
    request, picked = request_label(moment), route_label(moment.action)
    fitting = [x for x, check in enumerate(checks) if check.fits]
    if moment.accepted:
        return Verdict(f"Accepted on {picked}.", _acceptance(moment, checks, len(fitting)))
    if not checks:
        return Verdict("Rejected: there is no route.", f"No candidate route serves {request}.")
    if not fitting:
        return Verdict(
            "Rejected: no route had room.", f"{request} {_shortfall(moment, checks, 0)}."
        )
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
    return Verdict(headline, f"{request} {_shortfall(moment, checks, moment.action)}; {room}.")


def _shortfall(moment: Moment, checks: Sequence[RouteCheck], x: int) -> str:
    check = checks[x]
    cause = cause_text(moment.network, check)
    if check.cause in ("link_down", "out_of_reach"):
        return f"cannot use {route_label(x)}: {cause}"
    return (
        f"needed {plural(check.needed, 'adjacent slot')} on {route_label(x)}, "
        f"whose largest gap was {check.largest_block}: {cause}"
    )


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
