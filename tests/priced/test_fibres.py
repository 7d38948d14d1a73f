"""On a real network, every part of a cost against a plain count of the placements lost."""

import numpy as np
import pytest

from support.plain_network import PlainNetwork, real_scenario, runs
from xrlcore.diagnosis.costs import costs_of
from xrlcore.policies.cost.cheapest import EVERY_SLOT, UNIT
from xrlcore.policies.cost.policy import Mscl
from xrlcore.policies.cost.priced import Priced
from xrlcore.sim.replay import Replay
from xrlcore.sim.traffic import PoissonTraffic


def placements(policy, plain):
    """(width, pair)"""
    paths = [policy.network.route(route).nodes for route in policy.expected.routes]
    return np.array([[len(plain.starts(p, w)) for p in paths] for w in policy.expected.widths])


def link_terms(agent, plain, route, slot, width):
    cost, taken = 0.0, plain.lowest_fibres(route.nodes, slot, width)
    for hop, grid, fibre in zip(plain.hops(route.nodes), route.grids, taken, strict=True):
        fibres = plain.fibres(hop)
        price = agent.grid_weight[grid] * agent.price_curve[sum(map(len, fibres)) // len(fibres)]
        block = next(run for run in runs(sorted(fibres[fibre])) if slot in run)
        gaps = agent.gap_curve[slot - block[0]] + agent.gap_curve[block[-1] + 1 - slot - width]
        cost += price * (width + gaps)
    return cost


@pytest.mark.parametrize("seed", [0, 4, 7])
@pytest.mark.parametrize("name", ["mscl", "priced"])
def test_costs_are_exact_and_the_cheapest_is_taken(name, seed):
    scenario = real_scenario(seed, slots=70, bit_rates=[(100, 2), (400, 1)])
    assert scenario.network().fibres.max() > 1
    policy = Mscl(scenario) if name == "mscl" else Priced(name, scenario)
    replay = Replay(policy, PoissonTraffic(scenario))
    for _, number in zip(range(2), np.flatnonzero(~replay.log(300, 400).rejected), strict=False):
        moment = replay.moment(300 + int(number))
        spectrum, plain = moment.before.spectrum(), PlainNetwork.like(moment.before, scenario)
        before, totals = placements(policy, plain), {}
        for x, route in enumerate(moment.routes):
            width = route.slots_needed(moment.bit_rate)
            for run in runs(plain.starts(route.nodes, width)):
                for slot in run if name == "mscl" else (run[0], run[-1]):
                    totals[x, slot] = sum(policy.itemise(spectrum, route, slot, width).values())
        ranked, costs = sorted(totals, key=lambda place: (totals[place], place)), costs_of(moment)
        assert (moment.action, moment.slot) == ranked[0]
        assert [o.exact for o in costs.options[:2]] == [totals[place] for place in ranked[:2]]

        for option in costs.options[:3]:
            route, terms = moment.routes[option.action], costs.by_term(option)
            if name == "priced":
                expected = link_terms(policy, plain, route, option.slot, option.width)
                assert terms["price"] + terms.get("gaps", 0) == pytest.approx(expected, rel=1e-4)
            plain.light("new", route.nodes, option.slot, option.width)
            after = placements(policy, plain)
            plain.release(lambda identity, _: identity == "new")
            lost = (policy.expected.mix * (before - after)).sum()
            if name == "priced":
                value = np.cumsum(policy.scarcity_curve)
                lost = (policy.pair_weight * (value[before] - value[after])).sum()
            assert terms.get("pairs", 0) == pytest.approx(lost, rel=2e-3)
            assert sum(terms.values()) == option.exact / UNIT


@pytest.mark.parametrize("seed", [0, 4, 7])
def test_mscl_skips_no_slot_that_it_would_take(seed):
    """Few lightpaths on many slots leave long stretches without an edge."""
    scenario = real_scenario(seed, slots=256, bit_rates=[(100, 2), (400, 1)]).replace(load=12)
    quick, thorough = Mscl(scenario), Mscl(scenario)
    thorough.tables = thorough.tables._replace(slot_choice=EVERY_SLOT)
    logs = [Replay(one, PoissonTraffic(scenario)).log(0, 500) for one in (quick, thorough)]
    np.testing.assert_array_equal(*(log.decisions for log in logs))
