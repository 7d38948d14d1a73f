"""Findings as plain JSON values. Nodes go by id, and `route` counts candidates from 0."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from xrlcore.attribution.shapley import Shapley
from xrlcore.diagnosis.conduct.blame import lost_by_decision
from xrlcore.diagnosis.conduct.opinions import Opinion
from xrlcore.diagnosis.costs import Costs, costs_of
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.forks import Fork
from xrlcore.diagnosis.obstacles.blockers import Miss
from xrlcore.diagnosis.remedies.rearrange import MOST_MOVES
from xrlcore.diagnosis.text.blame import blame_sentence
from xrlcore.diagnosis.text.costs import option_label, option_path
from xrlcore.diagnosis.text.remedies import advice
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.network import Network

if TYPE_CHECKING:
    from xrlcore.attribution.imitation import Attribution

Json = dict[str, Any]


def as_json(findings: Findings) -> Json:
    diagnosis = findings.diagnosis
    moment, network, replayed = diagnosis.moment, diagnosis.network, findings.replayed or {}
    route, link = diagnosis.focus
    src, dst = _ids(network, (moment.src, moment.dst))
    columns = moment.policy.columns
    groups = ["request", *(f"route_{x}" for x in range(columns.k)), "other"]
    groups = groups[: len(columns.group_labels)]
    is_by_cost = isinstance(moment.policy, CostPolicy)
    return {
        "scenario": moment.policy.scenario.name,
        "policy": diagnosis.run.policy,
        "command": diagnosis.command,
        "request": moment.number,
        "arrival": moment.arrival,
        "src": src,
        "dst": dst,
        "bit_rate": moment.bit_rate,
        "verdict": moment.verdict,
        "summary": str(diagnosis.verdict),
        "action": moment.action,
        "first_slot": moment.slot,
        "by_hand": moment.by_hand,
        "probabilities": moment.probabilities.tolist(),
        "features": dict(zip(columns.names, moment.features.tolist(), strict=True)),
        "blame": _blame(findings),
        "focus": {
            "route": route if diagnosis.checks else None,
            "link": None if link is None else _link(network, link),
        },
        "link_shares": [
            {"link": _link(network, link), "share": share}
            for link, share in diagnosis.shares.by_link.items()
        ],
        "link_share_error": diagnosis.shares.error,
        "routes": [_route(diagnosis, x) for x in range(len(diagnosis.checks))],
        "fewest_blockers": _fewest_blockers(findings),
        "remedies": _remedies(diagnosis),
        "second_opinions": [
            {
                "policy": opinion.policy,
                "in_this_state": _opinion(network, opinion),
                "from_the_start": _opinion(network, replayed.get(opinion.policy)),
            }
            for opinion in findings.opinions or ()
        ],
        "reasons": {
            "groups": _shapley(findings.groups, groups, moment.action),
            "features": _shapley(findings.features, columns.names, moment.action),
            "surrogate": findings.surrogate and _surrogate(findings.surrogate, columns.names),
            "costs": costs_json(costs_of(moment)) if is_by_cost else None,
        },
        "fork": findings.fork and _fork(findings.fork),
    }


def _ids(network: Network, nodes: Iterable[int]) -> list[str]:
    return list(network.topology.ids_of(nodes))


def _link(network: Network, link: int) -> list[str]:
    return list(network.topology.link_ids(link))


def _blame(findings: Findings) -> Json:
    long_run = [
        {"policy": policy, "requests": requests, "blocking": rate.mean, "ci95": list(rate[1:])}
        for policy, _, requests, rate in filter(None, findings.long_run or ())
    ]
    return {
        "this_decision": lost_by_decision(findings.diagnosis.moment),
        "sentence": blame_sentence(findings),
        "long_run": long_run,
    }


def _fewest_blockers(findings: Findings) -> Json | None:
    miss = findings.diagnosis.nearest
    found = _miss(findings.diagnosis.network, miss)
    if miss and found:
        placements = findings.placements(miss) or ()
        for lightpath, placement in zip(found["lightpaths"], placements, strict=True):
            lightpath["routes_with_room"] = list(placement.with_room) if placement else []
    return found


def _route(diagnosis: Diagnosis, x: int) -> Json:
    check = diagnosis.checks[x]
    nodes, short = _ids(diagnosis.network, check.route.nodes), check.route.shortfall
    mode = check.route.mode(diagnosis.moment.bit_rate)
    return {
        "nodes": nodes,
        "km": check.route.km,
        "modulation": mode and mode.name,
        "mode": mode and mode.name,
        "gsnr_db": check.route.gsnr_db,
        "shortfall": short and {"mode": short.mode.name, "km": short.km, "db": short.db},
        "req_slots": check.needed,
        "largest_block": check.largest_block,
        "cause": check.cause,
        "bottlenecks": [nodes[hop : hop + 2] for hop in check.bottlenecks],
        "nearest_miss": _miss(diagnosis.network, diagnosis.misses[x]),
    }


def _miss(network: Network, miss: Miss | None) -> Json | None:
    if miss is None:
        return None
    lightpaths = [_lightpath(network, lightpath) for lightpath in miss.blockers]
    return {"route": miss.choice, "first_slot": miss.slot, "lightpaths": lightpaths}


def _identity(lightpath: Lightpath) -> Json:
    return {
        "name": lightpath.name,
        "request": None if lightpath.in_inventory else lightpath.request,
    }


def _lightpath(network: Network, lightpath: Lightpath) -> Json:
    return {
        **_identity(lightpath),
        "nodes": _ids(network, lightpath.route.nodes),
        "bit_rate": lightpath.bit_rate or None,
        "first_slot": lightpath.slot,
        "slots": lightpath.width,
        "end": lightpath.end if lightpath.end < math.inf else None,
        "fibres": list(lightpath.fibres),
        "detour": bool(lightpath.choice) and not lightpath.in_inventory,
    }


def _remedies(diagnosis: Diagnosis) -> Json:
    remedies, network = diagnosis.remedies, diagnosis.network
    other, (found, complete) = remedies.elsewhere, remedies.moves
    mode = remedies.other_mode
    tried = [] if diagnosis.moment.accepted else advice(diagnosis)
    moves = [
        {
            **_identity(move.lightpath),
            "kind": "retune" if move.retunes else "reroute",
            "nodes": _ids(network, move.route.nodes),
            "first_slot": move.slot,
        }
        for move in (found.moves if found else ())
    ]
    return {
        "max_bit_rate": remedies.lower.bit_rate if remedies.lower else 0,
        "lower_bit_rate": diagnosis.lower_rate and diagnosis.lower_rate.bit_rate,
        "other_mode": mode
        and {
            "route": mode.choice,
            "mode": mode.mode.name,
            "first_slots": list(mode.slots),
            "margin_db": mode.margin_db,
        },
        "wait": remedies.later and remedies.later.wait,
        "other_route": other
        and {"nodes": _ids(network, other.route.nodes), "first_slot": other.slot},
        "rearrangement": found
        and {"route": found.choice, "first_slot": found.slot, "moves": moves},
        "search": {"ran": remedies.needed, "most_moves": MOST_MOVES, "complete": complete},
        "hindsight": ["wait"],
        "what_ifs": [{"do": str(a.what_if), "carried": a.works} for a in tried if a.what_if],
    }


def _opinion(network: Network, opinion: Opinion | None) -> Json | None:
    if opinion is None:
        return None
    return {
        "verdict": opinion.verdict,
        "nodes": opinion.route and _ids(network, opinion.route.nodes),
        "first_slot": opinion.slot,
        "blocking": opinion.blocking,
        "problem": opinion.problem or None,
    }


def _shapley(shapley: Shapley | None, names: list[str], action: int) -> Json | None:
    if shapley is None:
        return None
    base, values, errors = shapley.towards(action)
    return {
        "exact": shapley.exact,
        "base": base,
        "values": dict(zip(names, values.tolist(), strict=True)),
        "errors": dict(zip(names, errors.tolist(), strict=True)),
    }


def _surrogate(attribution: Attribution, names: list[str]) -> Json:
    base, values = attribution.towards(attribution.predicted)
    return {
        "predicted": attribution.predicted,
        "agrees": attribution.agrees,
        "unlike": attribution.unlike,
        "unit": attribution.unit,
        "base": base,
        "values": dict(zip(names, values.tolist(), strict=True)),
    }


def _fork(fork: Fork) -> Json:
    others = [
        {"action": action, "lost": lost, "extra": extra.mean, "ci95": [extra.low, extra.high]}
        for action, lost, extra in fork.others
    ]
    return vars(fork) | {"others": others}


def costs_json(costs: Costs) -> Json:
    """`options` starts with the choice and the runner-up, which `parts` compares."""
    return {
        "unit": costs.policy.unit,
        "sentence": costs.sentence(),
        "options": [
            {
                "option": option_label(option),
                "path": option_path(costs, option),
                "action": option.action,
                "first_slot": option.slot,
                "cost": costs.cost(option),
                "terms": costs.by_term(option),
            }
            for option in costs.options
        ],
        "parts": [part._asdict() for part in costs.parts()],
    }
