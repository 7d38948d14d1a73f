"""Why `priced` or `mscl` decided as it did: the very costs that it compared, taken apart."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.text.costs import cost_sentence
from xrlcore.errors import InputError
from xrlcore.policies.cost.cheapest import NEVER, UNIT
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.spectrum import Spectrum
from xrlcore.text import plural

_CONTENDERS = 8


class Option(NamedTuple):
    """A placement, or rejecting. Options sort as the policy prefers them."""

    exact: int  # the cost as the kernel compared it
    is_placement: bool  # on a tie, the policy declines
    action: int
    slot: int = -1
    width: int = 0


class Part(NamedTuple):
    """One term on one link or pair, under the choice and under the option compared with it."""

    term: str
    where: str
    chosen: float
    other: float
    note: str

    @property
    def saving(self) -> float:
        return self.other - self.chosen


@dataclass(frozen=True, eq=False)
class Costs:
    """Get one from `costs_of`."""

    moment: Moment
    policy: CostPolicy
    options: list[Option]
    """Cheapest first: each route's best slot, the cheapest route's second best, and rejecting."""

    @property
    def chosen(self) -> Option | None:
        """None when no route had room, so that there was nothing to weigh."""
        return self.options[0] if self.options else None

    @property
    def runner_up(self) -> Option | None:
        return self.options[1] if len(self.options) > 1 else None

    @property
    def contenders(self) -> list[Option]:
        """The cheapest few. Rejecting is left out where it would dwarf the others."""
        dearest = max((option.exact for option in self.options if option.is_placement), default=0)
        return [option for option in self.options if option.exact <= 3 * dearest][:_CONTENDERS]

    def cost(self, option: Option) -> float:
        """In the policy's `unit`."""
        return option.exact / UNIT

    def by_action(self) -> dict[int, float]:
        """The cost of each route that has room, at its cheapest slot, and of rejecting."""
        return {option.action: self.cost(option) for option in reversed(self.options)}

    def items(self, option: Option) -> dict[tuple[str, int], int]:
        """The option's cost by (term, grid or pair). The values add up to `option.exact`."""
        if not option.is_placement:
            return {("lost", 0): option.exact}
        route = self.moment.routes[option.action]
        return self.policy.itemise(self._spectrum, route, option.slot, option.width)

    def by_term(self, option: Option) -> dict[str, float]:
        totals: dict[str, float] = {}
        for (term, _), exact in self.items(option).items():
            totals[term] = totals.get(term, 0) + exact / UNIT
        return totals

    def parts(self, other: Option | None = None) -> list[Part]:
        """The choice against another option, by default the runner-up. Largest difference first."""
        options = self.chosen, other or self.runner_up
        ours, theirs = (self.items(option) if option else {} for option in options)
        parts = []
        for key in ours | theirs:
            where, note = self._describe(*key, *options)
            chosen_cost, other_cost = ours.get(key, 0) / UNIT, theirs.get(key, 0) / UNIT
            parts.append(Part(key[0], where, chosen_cost, other_cost, note))
        return sorted(parts, key=lambda part: (-abs(part.saving), -part.chosen))

    def sentence(self, other: Option | None = None) -> str:
        """The choice against another option, in words."""
        return cost_sentence(self, other)

    @cached_property
    def _spectrum(self) -> Spectrum:
        return self.moment.before.spectrum()

    @cached_property
    def _after(self) -> dict[Option, Spectrum]:
        """The spectrum that each placement would leave."""
        routes = self.moment.routes
        return {
            option: self._spectrum.taking(routes[option.action], option.slot, option.width)
            for option in self.options
            if option.is_placement
        }

    def _describe(self, term: str, index: int, *options: Option | None) -> tuple[str, str]:
        """Where a part belongs, and the state of things there."""
        if term == "lost":
            return "", ""
        network, spectrum = self.moment.network, self._spectrum
        if term != "pairs":
            return network.grid_label(index), f"{spectrum.use[index]:.0%} full"
        theirs, gaps = network.route(self.policy.expected.routes[index]), []
        for option in filter(None, options):
            after = self._after.get(option, spectrum)
            gaps.append(str(after.widest(theirs)))
        now = plural(spectrum.widest(theirs), "slot")
        note = f"largest gap {now}, then {' against '.join(gaps)}"
        return self.policy.expected.label(index), note


def costs_of(moment: Moment) -> Costs:
    """The options that the policy weighed for this request."""
    policy = moment.policy
    if not isinstance(policy, CostPolicy):
        raise InputError(f"{policy.name!r} does not decide by cost.")
    spectrum, request = moment.before.spectrum(), (moment.src, moment.dst, moment.bit_rate)

    def quote(x: int, skip: int = -1) -> list[Option]:
        exact, slot = policy.cheapest_on(spectrum, *request, x, skip)
        width = moment.routes[x].slots_needed(moment.bit_rate)
        return [Option(exact, True, x, slot, width)] if slot >= 0 else []

    options = [option for x in range(len(moment.routes)) for option in quote(x)]
    if options:
        options += quote(min(options).action, skip=min(options).slot)
        if policy.tables.rejection_cost != NEVER:
            options.append(Option(policy.tables.rejection_cost, False, moment.network.k))
    return Costs(moment, policy, sorted(options))


def link_prices(moment: Moment) -> Array | None:
    """What one slot costs on each grid, in the policy's unit; NaN on a link that is cut.

    None for a policy that puts no price on links.
    """
    policy = moment.policy
    if not isinstance(policy, CostPolicy) or not policy.tables.price.any():
        return None
    prices = policy.slot_prices(moment.before.spectrum())
    for link in moment.before.down:
        prices[moment.network.grids_of(link)] = np.nan
    return np.asarray(prices)
