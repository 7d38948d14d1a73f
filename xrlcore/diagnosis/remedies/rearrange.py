"""Making room by retuning or rerouting the few lightpaths that are in the way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from xrlcore.diagnosis.obstacles.blockers import Miss, Occupancy, Owners
from xrlcore.diagnosis.obstacles.causes import RouteCheck
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.route import Route
from xrlcore.sim.spectrum import Spectrum

MOST_MOVES = 3
MOST_TRIES = 200_000  # placements of a moved lightpath


class Move(NamedTuple):
    lightpath: Lightpath
    route: Route
    slot: int
    width: int

    @property
    def retunes(self) -> bool:
        """It keeps its route."""
        return self.route == self.lightpath.route


@dataclass(frozen=True)
class Rearrangement:
    """After the moves, the request fits on candidate `choice` at `slot`."""

    choice: int
    slot: int
    moves: tuple[Move, ...]


class Search:
    """Tries every place with at most three lightpaths in the way, and every way to move those.

    A lightpath that is not itself in the way is never moved.
    """

    def __init__(self, checks: Sequence[RouteCheck], occupancy: Occupancy) -> None:
        self._checks, self._occupancy = checks, occupancy
        self._least = [occupancy.at_least(check) for check in checks]
        self._carriers = Counter(occupancy.records["request"].tolist())
        self._options: dict[int, list[Move]] = {}
        self._tries = 0

    @property
    def gave_up(self) -> bool:
        return self._tries > MOST_TRIES

    def best(self, nearest: Miss) -> Rearrangement | None:
        """The fewest moves; then retuning before rerouting; then the `nearest` miss's place."""
        for count in range(len(nearest.blockers), MOST_MOVES + 1):
            for may_reroute in (False, True):
                for choice, slot, owners in self._places(count, nearest):
                    if self.gave_up:
                        return None
                    if moves := self._clear(self._checks[choice], slot, owners, may_reroute):
                        return Rearrangement(choice, slot, moves)
        return None

    def _places(self, count: int, nearest: Miss) -> Iterator[tuple[int, int, Owners]]:
        places = [(nearest.choice, nearest.slot)]
        for choice, check in enumerate(self._checks):
            slots = check.places[self._least[choice] <= count].tolist()
            places += [(choice, slot) for slot in slots]
        for choice, slot in dict.fromkeys(places):
            for owners in self._occupancy.sets_in_the_way(self._checks[choice], slot):
                if len(owners) == count:
                    yield choice, slot, owners

    def _moves_of(self, lightpath: Lightpath) -> list[Move]:
        """Its own route first. The slots are still to be found."""
        if self._carriers[lightpath.request] > 1:  # split by hand: no name tells the parts apart
            return []
        if lightpath.request not in self._options:
            options = [Move(lightpath, lightpath.route, -1, lightpath.width)]
            for route in self._occupancy.network.candidates(*lightpath.ends):
                if route != lightpath.route and (width := lightpath.width_on(route)):
                    options.append(Move(lightpath, route, -1, width))
            self._options[lightpath.request] = options
        return self._options[lightpath.request]

    def _clear(
        self, check: RouteCheck, slot: int, owners: Owners, may_reroute: bool
    ) -> tuple[Move, ...] | None:
        lightpaths = self._occupancy.lightpaths(owners)
        cleared = check.spectrum.without(lightpaths)
        held = cleared.taking(check.route, slot, check.needed)
        options = []
        for lightpath in lightpaths:
            moves = self._moves_of(lightpath)[: None if may_reroute else 1]
            options.append([move for move in moves if self._lowest(held, move) >= 0])
            if not options[-1]:
                return None
        # Any arrangement on single fibres can be packed downwards in the order of its slots, so
        # first fit in every order finds one whenever one exists.
        for order in permutations(options):
            for found in self._placements(held, order):
                if _leaves_room(cleared, found, check, slot):
                    return found
        return None

    def _placements(
        self, spectrum: Spectrum, options: Sequence[list[Move]]
    ) -> Iterator[tuple[Move, ...]]:
        if not options:
            yield ()
            return
        for move in options[0]:
            if not self.gave_up and (slot := self._lowest(spectrum, move)) >= 0:
                after = spectrum.taking(move.route, slot, move.width)
                for rest in self._placements(after, options[1:]):
                    yield move._replace(slot=slot), *rest

    def _lowest(self, spectrum: Spectrum, move: Move) -> int:
        self._tries += 1
        return spectrum.first_fit(move.route, move.width)


def _leaves_room(spectrum: Spectrum, moves: Sequence[Move], check: RouteCheck, slot: int) -> bool:
    """The moves really come before the request, and may then take the fibres that it held."""
    for move in moves:
        if not spectrum.starts(move.route, move.width)[move.slot]:
            return False
        spectrum = spectrum.taking(move.route, move.slot, move.width)
    return bool(spectrum.starts(check.route, check.needed)[slot])
