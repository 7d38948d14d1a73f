"""How a run differs from the plain one: its what-ifs, and an early checkpoint."""

from __future__ import annotations

from dataclasses import replace

from xrlcore.diagnosis.conduct.early import early_step
from xrlcore.diagnosis.text.changes import released_label
from xrlcore.diagnosis.text.labels import path_label, request_label, words
from xrlcore.diagnosis.what_if import what_ifs
from xrlcore.pipeline.runs import Run
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.sim.features import route_label
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.interventions.effects import route_through
from xrlcore.sim.replay import Moment
from xrlcore.text import plural


def what_if_sentence(run: Run, number: int) -> str | None:
    """What was changed for this decision or before it. None if nothing was."""
    if not (events := what_ifs(run, number)):
        if earlier := [event.at for event in run.interventions if event.at < number]:
            count = plural(len(earlier), "intervention")
            return f"This run includes {count}, from request {min(earlier):,} on."
        if number == 0 and any(event.at == 0 for event in run.interventions):
            lit = "only the inventory" if run.open_scenario().lightpaths else "nothing"
            return f"This is a demand of your own, at time 0: {lit} is lit."
        return None
    others = tuple(event for event in run.interventions if event not in events)
    original = replace(run, interventions=others).replay().moment(number)
    altered = run.replay().moment(number)
    clauses = dict.fromkeys(_clause(run, event, original, altered) for event in events)
    outcome = f"rejected ({words(original.verdict)})"
    if original.accepted:
        outcome = f"accepted on {route_label(original.action)}"
    return f"What if {', and '.join(clauses)}? Without that, it was {outcome}."


def _clause(run: Run, event: Intervention, original: Moment, altered: Moment) -> str:
    """One what-if in words, with a remark if it could not be carried out."""
    network, topology = altered.network, altered.network.topology
    if event.kind == "change":
        return f"the request is {request_label(altered)}, not {request_label(original)}"
    if event.kind == "wait":
        return f"the request waits for {run.replay().traffic.time_text(event.time)}"
    if event.kind == "release":
        was_lit = event.released(network) in original.before.lightpaths()["request"]
        failure = "" if was_lit else " (there is none in service)"
        return f"{released_label(event)} is released{failure}"
    if event.kind == "move":
        failure = "" if _has_moved(event, altered) else " (which cannot be done here)"
        names = " and ".join(released_label(move.release) for move in event.moves)
        return f"{names} {'is' if len(event.moves) == 1 else 'are'} moved{failure}"
    if event.is_placement:
        route = route_through(network, event.nodes)
        mode = f" as {event.name}" if event.name else ""
        is_done = altered.by_hand and altered.route == route
        failure = "" if is_done else " (where it does not fit)"
        return f"it is placed by hand{mode} on {path_label(network, route)}{failure}"
    link = topology.link_label(topology.link(*event.nodes))
    return f"{link} is {'cut' if event.kind == 'cut' else 'repaired'}"


def _has_moved(event: Intervention, moment: Moment) -> bool:
    network = moment.network
    records = moment.before.lightpaths()[["request", "slot", "route"]].tolist()
    lit = {(identity, slot, network.table.path(route)) for identity, slot, route in records}
    return all(
        (release.released(network), slot, route_through(network, nodes).nodes) in lit
        for release, slot, nodes in event.moves
    )


def early_note(run: Run) -> str | None:
    if (step := early_step(run)) is None:
        return None
    if step == 0:
        policy = run.open_policy()
        is_copy = isinstance(policy, NeuralPolicy) and policy.settings.coding == "per-route"
        conduct = "it still copies a heuristic" if is_copy else "its choices are arbitrary"
        return f"This is the earliest checkpoint, before any training: {conduct}."
    return (
        f"This is an early checkpoint, after {step:,} training steps. "
        "It makes mistakes that the final agent may not."
    )
