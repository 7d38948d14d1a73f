"""The search for the cheapest upgrades that bring blocking down to a goal.

It first adds what cuts blocking most for its cost, alone or together with other links, until the
goal is met. Then it tries cheaper sets nearby, the likeliest first. Every set meets the same
traffic, briefly; one that seems to meet the goal must also do so in a longer simulation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement

import numpy as np

from xrlcore.assessment.upgrades.costs import FibreCosts

Upgrades = tuple[int, ...]
"""Sorted links, each once for every fibre that it gains."""

_SHORTLIST = 4  # links by share, and as many by share for their cost
_PAIRED = 4  # of the links with the largest shares, each two are also tried together
_POOL = 14  # links that a cheaper set may add
_CHEAPER_SETS = 72  # that are simulated at most
_AT_A_TIME = 6
_SLACK = 1.2  # a short simulation this close to the goal earns a long one


@dataclass
class Search:
    costs: FibreCosts
    room: Mapping[int, int]  # the fibres that each link can still gain
    short: Callable[[Sequence[Upgrades]], list[float]]  # the blocking of each
    long: Callable[[Sequence[Upgrades]], list[float]]
    shares: Callable[[Upgrades], Mapping[int, float]]
    found: Callable[[Upgrades, float], object]  # told of each step forward, and its blocking
    tried: dict[Upgrades, float] = field(default_factory=dict)  # blocking in a short simulation
    suspects: Counter[int] = field(default_factory=Counter)  # each link's shares so far, summed

    def cheapest(self, goal: float, start: Upgrades = ()) -> Upgrades:
        """The cheapest set found that meets the goal; failing that, the last one that helped."""
        best = start
        while not self._meeting([best], goal):
            better = self._extended(best, goal)
            if better is None:
                return best
            best = better
            self.found(best, self.tried[best])
        budget = _CHEAPER_SETS
        # Sets that were tried on the way may meet the goal too, and cost nothing to look at.
        batch = [one for one in self.tried if self._is_cheaper(one, best)]
        while True:
            if cheaper := self._meeting(batch, goal):
                best = cheaper[0]
                self.found(best, self.tried[best])
            batch = self._likeliest(self._cheaper_than(best))[: min(_AT_A_TIME, budget)]
            if not batch:
                return best
            budget -= len(batch)

    def in_order(self, upgrades: Upgrades) -> list[int]:
        """Each next link is the one that then cuts blocking most for its cost."""
        order: list[int] = []
        while left := Counter(upgrades) - Counter(order):
            now = _joined(order)
            steps = self._likeliest([_joined(now, [link]) for link in left])[:_AT_A_TIME]
            self._try([now, *steps])
            best = max(steps, key=lambda step: self._gain_for_cost(now, step, 0))
            order += (Counter(best) - Counter(now)).keys()
        return order

    def _try(self, sets: Sequence[Upgrades]) -> None:
        self.tried.update(zip(sets, self.short(sets), strict=True))

    def _meeting(self, sets: Sequence[Upgrades], goal: float) -> list[Upgrades]:
        """The cheapest of these sets that meets the goal, if any does."""
        self._try([(), *sets])
        # By chance a short simulation blocks more or less than a long one, for every set alike.
        bias = (self.tried[()] + goal) / (self.long([()])[0] + goal)
        close = [one for one in sets if self.tried[one] <= _SLACK * bias * goal]
        close.sort(key=self._price)
        for at in range(0, len(close), 2):
            pair = close[at : at + 2]
            for one, blocking in zip(pair, self.long(pair), strict=True):
                if blocking <= goal:
                    return [one]
        return []

    def _extended(self, now: Upgrades, goal: float) -> Upgrades | None:
        shares = self.shares(now)
        self.suspects.update(shares)
        open_links = [link for link in shares if self._fits(_joined(now, [link]))]
        by_share = sorted(open_links, key=lambda link: -shares[link])
        by_value = sorted(open_links, key=lambda link: self.costs.by_link[link] / shares[link])
        moves = [(link,) for link in (*by_share[:_SHORTLIST], *by_value[:_SHORTLIST])]
        # Links in a row are each a bottleneck, so another fibre on just one may change nothing.
        together = [*combinations(by_share[:_PAIRED], 2), by_share[:3], by_share[:5]]
        for attempt in ([*moves, *together], [by_share]):
            sets = list(dict.fromkeys(_joined(now, move) for move in attempt if move))
            self._try(sets)
            if helpful := [one for one in sets if self.tried[one] < self.tried[now]]:
                # The short traffic may already be within the goal, though the long is not.
                floor = min(goal, 0.9 * self.tried[now])
                return max(helpful, key=lambda one: self._gain_for_cost(now, one, floor))
        return None

    def _gain_for_cost(self, now: Upgrades, then: Upgrades, floor: float) -> float:
        """The fall in blocking, down to `floor`, for each unit of cost."""
        fall = self.tried[now] - max(self.tried[then], floor)
        return fall / max(self.costs.of(then) - self.costs.of(now), 1e-9)

    def _cheaper_than(self, best: Upgrades) -> list[Upgrades]:
        """Untried sets that drop up to three of its fibres, and add up to three others."""
        pool = [link for link, _ in self.suspects.most_common() if self.room.get(link)][:_POOL]
        # A larger plan changes fewer fibres at a time, or there would be millions of sets.
        most = 3 if len(best) <= 6 else 2 if len(best) <= 16 else 1
        sizes = range(most + 1)
        kept = {rest for size in sizes[1:] for rest in _without(best, size)}
        added = [more for size in sizes for more in combinations_with_replacement(pool, size)]
        price = self.costs.of(best)
        added = [more for more in added if self.costs.of(more) <= price]
        sets = {_joined(rest, more) for rest in kept for more in added}
        return [
            one
            for one in sorted(sets - self.tried.keys())
            if self._is_cheaper(one, best) and self._fits(one)
        ]

    def _likeliest(self, sets: Sequence[Upgrades]) -> list[Upgrades]:
        """Least blocking first, as if each fibre cut it by a factor that the tried sets show."""
        fibres = sorted({fibre for one in (*self.tried, *sets) for fibre in _fibres(one)})
        column = {fibre: at for at, fibre in enumerate(fibres)}

        def indicators(rows: Sequence[Upgrades]) -> np.ndarray:
            matrix = np.zeros((len(rows), len(fibres)))
            for row, one in enumerate(rows):
                matrix[row, [column[fibre] for fibre in _fibres(one)]] = 1
            return matrix

        known, blocking = indicators(list(self.tried)), np.array(list(self.tried.values()))
        tiny = self.tried[()] / 100 + 1e-9  # a set may have blocked nothing
        falls = np.log((blocking + tiny) / (self.tried[()] + tiny))
        ridge = known.T @ known + 0.1 * np.eye(len(fibres))
        effects = np.linalg.solve(ridge, known.T @ falls)
        return [sets[at] for at in np.argsort(indicators(sets) @ effects, kind="stable")]

    def _price(self, upgrades: Upgrades) -> tuple[float, int]:
        return self.costs.of(upgrades), len(upgrades)

    def _is_cheaper(self, one: Upgrades, other: Upgrades) -> bool:
        return self._price(one) < self._price(other)

    def _fits(self, upgrades: Upgrades) -> bool:
        return all(count <= self.room.get(link, 0) for link, count in Counter(upgrades).items())


def _joined(*parts: Iterable[int]) -> Upgrades:
    return tuple(sorted(link for part in parts for link in part))


def _without(upgrades: Upgrades, count: int) -> Iterable[Upgrades]:
    return combinations(upgrades, len(upgrades) - count) if count <= len(upgrades) else ()


def _fibres(upgrades: Upgrades) -> list[tuple[int, int]]:
    """Each fibre as its link, and how many of that link's come before it."""
    return [(link, upgrades[:at].count(link)) for at, link in enumerate(upgrades)]
