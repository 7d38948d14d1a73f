"""Lightpaths that an operator places or moves, whatever the policy would do."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xrlcore.network.modes import Mode
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.records import Array
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.spectrum import Spectrum

MOST_CARRIERS = 16  # that one request is split into


def margin_left(route: Route, mode: Mode) -> float | None:
    """The dB of the scenario's margin that a mode keeps on a route. None if it cannot work."""
    transmission = route.transmission
    short = transmission.shortfall(mode, route.km, route.gsnr_db)
    if short.km or short.db > transmission.margin_db:
        return None
    return transmission.margin_db - short.db


def carrier_slots(spectrum: Spectrum, route: Route, mode: Mode, bit_rate: float) -> tuple[int, ...]:
    """The first fit of each carrier that the rate needs in this mode. Empty unless all fit."""
    count, width = math.ceil(bit_rate / mode.gbps), spectrum.network.width_in(mode, mode.gbps)
    slots: list[int] = []
    while len(slots) < count:
        slot = spectrum.first_fit(route, width)
        if slot < 0 or count > MOST_CARRIERS:
            return ()
        slots.append(slot)
        spectrum = spectrum.taking(route, slot, width)
    return tuple(slots)


def place(simulator: Simulator, request: Array, route: Route, mode: Mode | None) -> list[Lightpath]:
    """Light the next request at its first fit, or each carrier of `mode` at its own.

    Nothing is lit if there is no room, or if the route does not join the request's ends.
    """
    if route.ends != (request["src"], request["dst"]):
        return []
    spectrum, bit_rate = simulator.spectrum(), float(request["bit_rate"])
    if mode is None:
        width = route.slots_needed(bit_rate)
        slots = [spectrum.first_fit(route, width)] if spectrum.fits(route, bit_rate) else []
    else:
        width = simulator.network.width_in(mode, mode.gbps)
        slots = list(carrier_slots(spectrum, route, mode, bit_rate))
    end = float(request["arrival"] + request["holding"])
    return [
        simulator.light(route, slot, width, bit_rate=bit_rate / len(slots), end=end)
        for slot in slots
    ]


def move(simulator: Simulator, moves: Sequence[tuple[int, Route, int]]) -> bool:
    """Move lightpaths together, each given as (identity, new route, new first slot).

    False, with nothing moved, if one is not in service or does not fit where it is to go.
    """
    trial = simulator.copy()
    released = trial.release([identity for identity, _, _ in moves])
    for identity, route, slot in moves:
        records = released[released["request"] == identity]
        if len(records) != 1:
            return False
        old = Lightpath.of(trial.network, records[0])
        width = old.width_on(route) if route.ends == old.ends else 0
        if not trial.spectrum().starts(route, width)[slot]:
            return False
        trial.light(route, slot, width, request=identity, bit_rate=old.bit_rate, end=old.end)
    simulator.network, simulator.state = trial.network, trial.state
    return True
