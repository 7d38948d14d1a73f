"""A decision in two plain sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.obstacles.causes import RouteCheck
from xrlcore.diagnosis.text.labels import mode_label, path_label, place_label, request_label
from xrlcore.sim.features import action_labels, route_label
from xrlcore.sim.network import Network
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route
from xrlcore.text import percent, plural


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
        return _out_of_reach(check.route)
    if check.needed > network.slots and check.cause != "link_down":
        return f"the whole band has only {plural(network.slots, 'slot')}"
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
    return f"{name} has {total}, but at most {check.widest_on(hop)} side by side"


def verdict(obstacles: Obstacles) -> Verdict:
    headline, detail = _outcome(obstacles)
    return Verdict(headline, f"{detail} {_draw(obstacles.moment)}".strip())


def _outcome(obstacles: Obstacles) -> Verdict:
    moment, checks = obstacles.moment, obstacles.checks
    request, picked = request_label(moment), route_label(moment.action)
    fitting = obstacles.with_room
    if moment.by_hand:
        return Verdict("Accepted: placed by hand.", _placed_by_hand(moment))
    if moment.accepted:
        return Verdict(f"Accepted on {picked}.", _acceptance(moment, checks, len(fitting)))
    if not checks:
        detail, parts = f"No candidate route serves {request}.", moment.network.topology.parts
        if parts[moment.src] != parts[moment.dst]:
            detail += " Its ends lie in parts of the network that no link joins."
        return Verdict("Rejected: there is no route.", detail)
    if not fitting:
        detail = f"{request} {_shortfall(obstacles)}. {_largest_share(obstacles)}".strip()
        if all(check.cause == "out_of_reach" for check in checks):
            return Verdict("Rejected: every route is out of reach.", detail)
        return Verdict("Rejected: no route had room.", detail)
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
    shares = obstacles.shares
    share = f"{shares.by_link[link]:.0%}"
    if others := len(shares.leaders(within=shares.error)) - 1:
        share += f", {'about level' if shares.error else 'tied'} with {plural(others, 'other')}"
    name = obstacles.network.topology.link_label(link)
    check = obstacles.checks[obstacles.focus.route]
    if check.cause != "continuity" and link in check.bottleneck_links:
        name = "That link"  # the cause has just named it
    return f"{name} has the rejection's largest share ({share})."


def _acceptance(moment: Moment, checks: Sequence[RouteCheck], fitting: int) -> str:
    route = checks[moment.action].route
    place = place_label(moment.policy.scenario, moment.slot, moment.width)
    placed = (
        f"{request_label(moment)} took {place} "
        f"over {plural(route.hops, 'link')} and {route.km:,.0f} km"
    )
    if moment.policy.scenario.transceivers:
        placed += f", as {mode_label(route, moment.bit_rate)}"
    if len(checks) == 1:
        return f"{placed}, on its only route."
    others = f"{fitting} of {len(checks)} routes had room"
    if moment.action == 0:
        return f"{placed}; {others}."
    return f"{placed}; {others}, {'including' if checks[0].fits else 'but not'} {route_label(0)}."


def _placed_by_hand(moment: Moment) -> str:
    scenario, route = moment.policy.scenario, moment.placed[0].route
    places = " and ".join(place_label(scenario, each.slot, each.width) for each in moment.placed)
    path = path_label(moment.network, route)
    return f"{request_label(moment)} took {places} over {path}, {route.km:,.0f} km."


def _out_of_reach(route: Route) -> str:
    short = route.shortfall
    assert short is not None
    limit = route.transmission.max_km
    if limit and route.km > limit:
        return f"it is {route.km - limit:,.4g} km longer than the scenario's 'max_km' allows"
    if route.transmission.are_formats:
        return f"no modulation reaches {route.km:,.0f} km, which is {short.km:,.0f} km too far"
    misses = []
    if short.km:
        misses.append(f"{short.km:,.4g} km too long")
    if short.db:
        misses.append(f"{short.db:.2g} dB short of GSNR")
    return f"it is {' and '.join(misses)} for the nearest mode, {short.mode.name}"


def _draw(moment: Moment) -> str:
    """For an action that was drawn against the odds."""
    if not moment.policy.samples or moment.by_hand:
        return ""
    odds, labels = moment.probabilities, action_labels(moment.network.k)
    if odds[moment.action] == odds.max():
        return ""
    return (
        f"The policy draws its actions: {labels[moment.action]} had a probability of "
        f"{percent(odds[moment.action])}, against {percent(odds.max())} "
        f"for {labels[odds.argmax()]}."
    )
