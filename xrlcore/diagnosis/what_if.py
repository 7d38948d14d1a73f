"""What-ifs are interventions just before a decision, so each is a run like any other."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.remedies.rearrange import Move
from xrlcore.network.modes import Mode
from xrlcore.pipeline.runs import Run
from xrlcore.sim.interventions import Intervention, Kind, Relocation
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route

_MOST = 1_000  # of the latest lightpaths, in a menu


def changed(moment: Moment, src: int, dst: int, bit_rate: float) -> Intervention:
    ends = moment.network.topology.ids_of((src, dst))
    return Intervention("change", moment.number, ends, bit_rate)


def released(moment: Moment, placed_by: int) -> Intervention:
    return Intervention.releasing(moment.number, moment.network, placed_by)


def waited(moment: Moment, wait: float) -> Intervention:
    """The wait is rounded up to three digits, so that it is short to write and long enough."""
    digits = 2 - math.floor(math.log10(wait))
    time = round(wait + 0.51 * 10**-digits, digits)
    return Intervention("wait", moment.number, time=time)


def placed(moment: Moment, route: Route, mode: Mode | None = None) -> Intervention:
    nodes = moment.network.topology.ids_of(route.nodes)
    if mode:
        return Intervention("mode", moment.number, nodes, name=mode.name)
    return Intervention("route", moment.number, nodes)


def moved(moment: Moment, moves: Sequence[Move]) -> Intervention:
    topology = moment.network.topology
    relocations = tuple(
        Relocation(released(moment, lightpath.request), slot, topology.ids_of(route.nodes))
        for lightpath, route, slot, _ in moves
    )
    return Intervention("move", moment.number, moves=relocations)


def releasable(diagnosis: Diagnosis) -> list[Lightpath]:
    """The lightpaths on the routes that are listed; those of the nearest misses first."""
    listed, occupancy = diagnosis.listed, diagnosis.occupancy
    misses = filter(None, [diagnosis.nearest, *(diagnosis.misses[x] for x in listed)])
    grids = [grid for x in listed for grid in diagnosis.checks[x].route.grids]
    others = occupancy.lightpaths(occupancy.on(grids)[-_MOST:])
    return list(dict.fromkeys([*(path for miss in misses for path in miss.blockers), *others]))


def cut_or_repaired(moment: Moment, link: int) -> Intervention:
    kind: Kind = "repair" if link in moment.before.down else "cut"
    return Intervention(kind, moment.number, moment.network.topology.link_ids(link))


def what_ifs(run: Run, number: int) -> list[Intervention]:
    """The interventions at this request, less the injection that may have made the request."""
    return [event for event in run.interventions if event.at == number and event.kind != "inject"]
