"""How a run differs from the plain one: its what-ifs, and an early checkpoint."""

from __future__ import annotations

from xrlcore.diagnosis.diagnosis import early_step
from xrlcore.diagnosis.text.labels import (
    request_label,
    words,
)
from xrlcore.diagnosis.what_if import undone, what_ifs
from xrlcore.pipeline.runs import Run
from xrlcore.sim.features import route_label
from xrlcore.text import plural


def what_if_sentence(run: Run, number: int) -> str | None:
    """What was changed for this decision or before it. None if nothing was."""
    if not (events := what_ifs(run, number)):
        earlier = [event.at for event in run.interventions if event.at <= number]
        if not earlier:
            return None
        count = plural(len(earlier), "intervention")
        return f"This run includes {count}, from request {min(earlier):,} on."
    original, altered = (each.replay().moment(number) for each in (undone(run, number), run))
    topology = original.network.topology
    clauses = {}
    for event in events:
        if event.kind == "change":
            labels = request_label(altered), request_label(original)
            clauses["request"] = "the request is {}, not {}".format(*labels)
        elif event.kind == "release":
            there = event.placed_by in original.before.lightpaths()["request"]
            clauses[str(event)] = (
                f"the lightpath of request {event.placed_by:,} is released"
                f"{'' if there else ' (there is none in service)'}"
            )
        else:
            link = topology.link_label(topology.link(*event.nodes))
            clauses[link] = f"{link} is {'cut' if event.kind == 'cut' else 'repaired'}"
    outcome = f"rejected ({words(original.verdict)})"
    if original.accepted:
        outcome = f"accepted on {route_label(original.action)}"
    return f"What if {', and '.join(clauses.values())}? Without that, it was {outcome}."


def early_note(run: Run) -> str | None:
    if (step := early_step(run)) is None:
        return None
    if step == 0:
        return "This is the earliest checkpoint, before any training: its choices are arbitrary."
    return (
        f"This is an early checkpoint, after {step:,} training steps. "
        "It makes mistakes that the final agent may not."
    )
