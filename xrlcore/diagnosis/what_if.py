"""What-ifs are interventions just before a decision, so each is a run like any other."""

from __future__ import annotations

from dataclasses import replace

from xrlcore.diagnosis.blockers import Lightpath
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.pipeline.runs import Run
from xrlcore.sim.interventions import Intervention, Kind
from xrlcore.sim.replay import Moment

_MOST = 1_000  # of the latest lightpaths, in a menu


def changed(moment: Moment, src: int, dst: int, bit_rate: float) -> Intervention:
    return Intervention("change", moment.number, _ids(moment, src, dst), bit_rate)


def released(moment: Moment, placed_by: int) -> Intervention:
    return Intervention.releasing(moment.number, moment.network, placed_by)


def releasable(diagnosis: Diagnosis) -> list[Lightpath]:
    """The lightpaths on the routes that are shown; those of the nearest misses first."""
    shown, network = diagnosis.listed, diagnosis.network
    misses = filter(None, [diagnosis.nearest, *(diagnosis.misses[x] for x in shown)])
    grids = [grid for x in shown for grid in diagnosis.checks[x].route.grids]
    others = (Lightpath.of(network, record) for record in diagnosis.occupancy.on(grids)[-_MOST:])
    return list(dict.fromkeys([*(path for miss in misses for path in miss.blockers), *others]))


def cut_or_repaired(moment: Moment, link: int) -> Intervention:
    ends = moment.network.topology.links[link]
    kind: Kind = "repair" if link in moment.before.down else "cut"
    return Intervention(kind, moment.number, _ids(moment, ends.a, ends.b))


def undone(run: Run, number: int) -> Run:
    """Without this decision's what-ifs; or, if it has none, without any intervention."""
    dropped = what_ifs(run, number) or run.interventions
    return replace(run, interventions=tuple(e for e in run.interventions if e not in dropped))


def what_ifs(run: Run, number: int) -> list[Intervention]:
    """An injection makes the request, so it is not one of them."""
    return [event for event in run.interventions if event.at == number and event.kind != "inject"]


def _ids(moment: Moment, *nodes: int) -> tuple[str, ...]:
    return tuple(moment.network.topology.nodes[node].id for node in nodes)
