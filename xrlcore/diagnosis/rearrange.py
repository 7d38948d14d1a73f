"""Making room by retuning or rerouting the few lightpaths that are in the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.blockers import Lightpath, Occupancy, overlapping
from xrlcore.diagnosis.causes import RouteCheck
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route

MOST_MOVES = 3
MOST_TRIES = 500_000  # placements of a moved lightpath

Changes = dict[int, int]
"""For some grids, the slots that differ from the real spectrum, as the bits of an integer."""


class Move(NamedTuple):
    lightpath: Lightpath
    choice: int  # among the candidates of its own pair
    route: Route
    slot: int
    width: int

    @property
    def retunes(self) -> bool:
        """It keeps its route."""
        return self.choice == self.lightpath.choice


@dataclass(frozen=True)
class Rearrangement:
    """After the moves, the request fits on candidate `choice` at `slot`."""

    choice: int
    slot: int
    moves: tuple[Move, ...]


class _Mover(NamedTuple):
    lightpath: Lightpath
    options: list[Move]  # its own route first; the slots are still to be found


class Search:
    """Tries every place with at most three lightpaths in the way, and every way to move those.

    A lightpath that is not itself in the way is never moved. The search proposes; the
    simulator has the last word when `remedies` applies the result.
    """

    def __init__(self, moment: Moment, checks: Sequence[RouteCheck], occupancy: Occupancy) -> None:
        self._network, self._checks, self._occupancy = moment.network, checks, occupancy
        self._all = (1 << moment.network.slots) - 1
        self._taken = [
            self._all & ~int.from_bytes(words.tobytes(), "little")
            for words in moment.before.state.free[0, 0]
        ]
        self._movers: dict[int, _Mover] = {}
        self._tries = 0

    @property
    def gave_up(self) -> bool:
        return self._tries > MOST_TRIES

    def best(self) -> Rearrangement | None:
        """The fewest moves; among those, retuning alone before any rerouting."""
        for count in range(1, MOST_MOVES + 1):
            places = list(self._places(count))
            for routes in (1, self._network.k):
                for choice, slot, movers in places:
                    if self.gave_up:
                        return None
                    if moves := self._clear(self._checks[choice], slot, movers, routes):
                        return Rearrangement(choice, slot, moves)
        return None

    def _places(self, count: int) -> Iterator[tuple[int, int, list[_Mover]]]:
        for choice, check in enumerate(self._checks):
            if check.could_fit:
                crossing = self._occupancy.on(check.route.grids)
                for slot in np.flatnonzero(self._occupancy.counts(check) == count).tolist():
                    records = overlapping(crossing, slot, check.needed)
                    yield choice, slot, [self._mover(record) for record in records]

    def _mover(self, record: Array) -> _Mover:
        number = int(record["request"])
        if number not in self._movers:
            lightpath = Lightpath.of(self._network, record)
            options = [
                Move(lightpath, choice, route, -1, width)
                for choice, route in enumerate(self._network.candidates(*lightpath.ends))
                if (width := route.slots_needed(lightpath.bit_rate))
            ]
            options.sort(key=lambda move: not move.retunes)
            self._movers[number] = _Mover(lightpath, options)
        return self._movers[number]

    def _clear(
        self, check: RouteCheck, slot: int, movers: list[_Mover], routes: int
    ) -> tuple[Move, ...] | None:
        changes: Changes = {}
        for lightpath, _ in movers:
            changes = _toggled(changes, lightpath.route, lightpath.slot, lightpath.width)
        changes = _toggled(changes, check.route, slot, check.needed)
        options = []
        for mover in movers:
            options.append([m for m in mover.options[:routes] if self._lowest(changes, m) >= 0])
            if not options[-1]:
                return None
        # Any arrangement can be packed downwards in the order of its slots, so first fit in
        # every order finds one whenever one exists.
        return next(filter(None, (self._place(changes, o) for o in permutations(options))), None)

    def _place(self, changes: Changes, options: Sequence[list[Move]]) -> tuple[Move, ...] | None:
        if not options:
            return ()
        for move in options[0]:
            if not self.gave_up and (slot := self._lowest(changes, move)) >= 0:
                rest = self._place(_toggled(changes, move.route, slot, move.width), options[1:])
                if rest is not None:
                    return move._replace(slot=slot), *rest
        return None

    def _lowest(self, changes: Changes, move: Move) -> int:
        self._tries += 1
        starts, covered = self._all, 1
        for grid in move.route.grids:
            starts &= ~(self._taken[grid] ^ changes.get(grid, 0))
        while starts and covered < move.width:
            shift = min(covered, move.width - covered)
            starts &= starts >> shift
            covered += shift
        return (starts & -starts).bit_length() - 1


def _toggled(changes: Changes, route: Route, slot: int, width: int) -> Changes:
    bits = ((1 << width) - 1) << slot
    return changes | {grid: changes.get(grid, 0) ^ bits for grid in route.grids}
