"""A run's interventions in words."""

from __future__ import annotations

from collections.abc import Sequence

from xrlcore.network.topology import Topology
from xrlcore.pipeline.runs import Run
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.scenario import Scenario
from xrlcore.text import plural, some

_LISTED = 2  # of the latest interventions; the others are counted


def changes_sentence(run: Run) -> str:
    return f"Changed run: {_listed(run, run.interventions)}."


def variation_sentence(usual: Scenario, varied: Scenario) -> str:
    """The fibres and the doubled traffic by which a scenario differs from the usual one."""
    topology = varied.topology
    clauses = [
        f"{plural(link.fibres, 'fibre')} on {topology.link_label(at)}"
        for at, link in enumerate(topology.links)
        if link != usual.topology.links[at]
    ]
    for name in varied.surge[len(usual.surge) :]:
        clauses.append(f"the traffic of {topology.label_of(name)} doubled")
    return f"Changed network: {some(clauses, 3) or 'no difference'}."


def left_behind_sentence(old: Run, new: Run) -> str:
    """Which interventions did not come along from one run to another."""
    gone = [event for event in old.interventions if event not in new.interventions]
    kept = f" Kept: {plural(len(new.interventions), 'other change')}." if new.interventions else ""
    return f"Not carried over to this run: {_listed(old, gone)}.{kept}"


def released_label(release: Intervention) -> str:
    return release.name or f"the lightpath of request {release.placed_by:,}"


def _listed(run: Run, events: Sequence[Intervention]) -> str:
    topology = run.open_scenario().topology
    clauses = [_clause(topology, event) for event in events[-_LISTED:]]
    if len(events) > _LISTED:
        clauses.append(f"{len(events) - _LISTED} more")
    return "; ".join(clauses)


def _clause(topology: Topology, event: Intervention) -> str:
    when = f"request {event.at:,}"
    if event.kind == "release":
        return f"{released_label(event)} released at {when}"
    if event.kind == "move":
        return f"{plural(len(event.moves), 'lightpath')} moved at {when}"
    if event.kind == "wait":
        return f"a wait before {when}"
    if event.is_placement:
        return f"{when} placed by hand"
    if event.kind in ("cut", "repair"):
        link = topology.link_label(topology.link(*event.nodes))
        return f"{link} {'cut' if event.kind == 'cut' else 'repaired'} at {when}"
    src, dst = map(topology.label_of, event.nodes)
    request = f"{src} to {dst} at {event.bit_rate:,.10g} Gb/s"
    if event.kind == "inject":
        return f"{request} injected as {when}"
    return f"{when} changed to {request}"
