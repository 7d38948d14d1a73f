"""One demand of the user's own, put to the network as a run leaves it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from xrlcore.errors import InputError, quote
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent
from xrlcore.sim.interventions import Intervention, Kind
from xrlcore.sim.presets import is_bare_topology, parse_overrides
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.spectrum import Spectrum

_OF_THE_NETWORK = ("cut", "repair", "release", "move", "wait")
_SAMPLE = 100_000  # requests of a trace that show which rates it has


def with_demand(run: Run, src: str, dst: str, bit_rate: float, request: int | None = None) -> Run:
    """The run in which this demand takes the place of `request`. The what-ifs apply to it.

    By default it comes before all traffic, as request 0, and meets only the inventory.
    """
    kind: Kind = "inject" if request is None else "change"
    demand = Intervention(kind, request or 0, (src, dst), bit_rate)
    if request is None:
        run = without_load_search(run)
    return replace(run, interventions=(demand, *run.interventions))


def check_what_ifs(run: Run, request: int | None = None) -> None:
    """Refuse a what-if that a demand, or the headroom, at this moment would not meet."""
    for event in run.interventions:
        if event.at > (request or 0):
            moment = "time 0" if request is None else f"request {request:,}"
            raise InputError(
                f"The what-if {quote(str(event))} comes after {moment}, so it would change "
                f"nothing. Number it {request or 0}, or give --request {event.at}."
            )
        if request is None and event.kind == "inject":
            raise InputError(
                f"The what-if {quote(str(event))} is a request, and none comes before time 0. "
                "Add it to the 'lightpaths' table, or give a later --request."
            )


def network_changes(run: Run, request: int | None = None) -> Run:
    """The run without what was done to the request itself, so that another demand can be asked."""

    def stays(event: Intervention) -> bool:
        if request is None:
            return event.at == 0 and event.kind in _OF_THE_NETWORK
        return event.at != request or event.kind in (*_OF_THE_NETWORK, "inject")

    return replace(run, interventions=tuple(filter(stays, run.interventions)))


def spectrum_at(run: Run, request: int | None = None, progress: Progress = silent) -> Spectrum:
    """What a demand would meet, over the policy's candidate routes."""
    if request is None:
        run = network_changes(run)
        first, second = run.open_scenario().topology.ids[:2]
        run = with_demand(run, first, second, 1)  # any will do: it only opens request 0
    return run.replay().moment(request or 0, progress).before.spectrum()


def without_load_search(run: Run) -> Run:
    """The run at load 0, if it names only a topology: time 0 needs no search for a load."""
    is_bare = not run.objects and is_bare_topology(run.scenario) and not run.open_study()
    if is_bare and "load" not in parse_overrides(run.overrides):
        return run.overriding("load=0")
    return run


def sold_rates(run: Run) -> list[float]:
    """Ascending: the trace's, or the scenario's, or failing those the transceivers'."""
    scenario = run.open_scenario()
    if run.trace:
        traffic = run.traffic()
        requests = traffic.take(min(traffic.length or 0, _SAMPLE))
        return list(np.unique(requests["bit_rate"]).tolist())
    if scenario.transceivers and scenario.bit_rates == Scenario.model_fields["bit_rates"].default:
        return sorted({mode.gbps for mode in scenario.transceivers})
    return sorted({rate for rate, _ in scenario.bit_rates})
