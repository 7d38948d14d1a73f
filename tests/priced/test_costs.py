"""The costing kernel against a plain count, and the explanation against the decision."""

import json
from functools import cache

import numpy as np
import pytest

from xrlcore.diagnosis.costs import costs_of, link_prices
from xrlcore.diagnosis.export import costs_json
from xrlcore.diagnosis.text.costs import cost_rows, fold, option_label
from xrlcore.errors import InputError
from xrlcore.pipeline.subjects import make_policy
from xrlcore.policies.cost.cheapest import UNIT
from xrlcore.policies.cost.expected_traffic import MAX_WIDTHS
from xrlcore.policies.cost.policy import CostPolicy, Mscl
from xrlcore.policies.cost.priced import PARAMETERS, Priced, starting_parameters
from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic, pair_weights

CHANGES = {
    "per-direction": ("deeprmsa", {"load": 330}),
    "shared, weighted, two whole words": ("operator", {"slots": 128, "load": 260}),
    "wider than a word, two bands, nine words": (
        "deeprmsa-cost239",
        {"slots": 530, "load": 240, "bit_rates": [(r, 1 + r % 3) for r in (40, 400, 790, 1700)]},
    ),
    "out of reach, no guard": (
        "operator",
        {"slots": 21, "load": 50, "max_km": 2600, "guard_slots": 0},
    ),
}


@cache
def scenario_of(case):
    name, changes = CHANGES[case]
    return load_scenario(name, **changes)


def shaken(scenario, worth=1.3):
    """An agent whose every parameter is off its start, and that declines some requests."""
    random = np.random.default_rng(1)
    parameters = {
        name: values + PARAMETERS[name].spread * random.normal(size=len(values))
        for name, values in starting_parameters(scenario).items()
    }
    return Priced("priced", scenario, parameters | {"worth": np.array([worth])})


def moments(policy, count, interventions=()):
    replay = Replay(policy, PoissonTraffic(policy.scenario), interventions)
    return [replay.moment(600 + 7 * at) for at in range(count)]


def placements(free, widths):
    sizes = np.array([size for _, size in free_blocks(free)], dtype=int)
    return np.maximum(sizes[:, None] - widths + 1, 0).sum(axis=0)


def taken(free, slot, width):
    after = free.copy()
    after[slot : slot + width] = False
    return after


def blocks_with_room(moment):
    free = moment.before.spectrum().free.any(axis=0)
    for x, route in enumerate(moment.routes):
        width = route.slots_needed(moment.bit_rate)
        for start, size in free_blocks(free[list(route.grids)].all(axis=0)):
            if 0 < width <= size:
                yield x, route, width, start, start + size - width


@cache
def best_routes(policy):
    """Each pair's grids, and how likely each width is, from the scenario alone."""
    scenario, network = policy.scenario, policy.network
    traffic, (rates, odds) = pair_weights(scenario), np.array(scenario.bit_rates).T
    if network.directions == 1:
        traffic = np.triu(traffic + traffic.T)
    found = []
    for src, dst in np.argwhere(traffic):
        if routes := [route for route in network.candidates(src, dst) if route.modes]:
            best = min(routes, key=lambda route: route.hops / route.modes[0].gbps)
            widths = np.array([best.slots_needed(rate) for rate in rates])
            found.append((list(best.grids), widths, odds / odds.sum()))
    return found


@pytest.mark.parametrize("case", CHANGES)
def test_mscl_takes_the_placement_that_loses_fewest(case):
    policy = Mscl(scenario_of(case))
    for moment in moments(policy, 5):
        free, losses = moment.before.spectrum().free.any(axis=0), {}
        for x, route, width, first, last in blocks_with_room(moment):
            lost = np.zeros(last + 1 - first)
            for grids, widths, odds in best_routes(policy):
                if set(grids) & set(route.grids):
                    slots = np.arange(first, last + 1)[:, None]
                    for start, size in free_blocks(free[grids].all(axis=0)):
                        low = np.maximum(start, slots - widths + 1)
                        high = np.minimum(start + size - widths, slots + width - 1)
                        lost += np.maximum(high - low + 1, 0) @ odds
            losses |= {(x, first + at): value for at, value in enumerate(lost)}
        assert moment.accepted == bool(losses)
        if losses:
            costs, lowest = costs_of(moment), sorted(losses.values())
            assert losses[moment.action, moment.slot] == pytest.approx(lowest[0], abs=1e-3)
            found = [costs.cost(option) for option in costs.options[:2]]
            assert found == pytest.approx(lowest[:2], abs=1e-3)


def plain_cost(agent, free, route, slot, width):
    cost, slots = 0.0, agent.scenario.slots
    for grid in route.grids:
        price = agent.grid_weight[grid] * agent.price_curve[free[grid].sum()]
        start, size = max(block for block in free_blocks(free[grid]) if block[0] <= slot)
        gaps = agent.gap_curve[slot - start] + agent.gap_curve[start + size - slot - width]
        pull = agent.tables.position[width] / UNIT
        cost += price * (width + gaps) + abs(pull) * (slot if pull > 0 else slots - slot - width)
    value, widths = np.cumsum(agent.scarcity_curve), agent.expected.widths
    for pair in np.flatnonzero(agent.expected.crosses[list(route.grids)].any(axis=0)):
        theirs = free[agent.expected.crosses[:, pair]].all(axis=0)
        before, after = placements(theirs, widths), placements(taken(theirs, slot, width), widths)
        cost += agent.pair_weight[:, pair] @ (value[before] - value[after])
    return cost


@pytest.mark.parametrize("case", CHANGES)
def test_priced_takes_the_cheapest_end_of_a_free_block(case):
    agent = shaken(scenario_of(case))
    for moment in moments(agent, 4):
        free = moment.before.spectrum().free.any(axis=0)
        plain = {
            (x, slot): plain_cost(agent, free, route, slot, width)
            for x, route, width, *ends in blocks_with_room(moment)
            for slot in ends
        }
        if plain:
            plain[agent.network.k, -1] = agent.tables.rejection_cost / UNIT
            lowest, costs = sorted(plain.values()), costs_of(moment)
            assert plain[moment.action, moment.slot] == pytest.approx(lowest[0], rel=2e-3)
            found = [costs.cost(option) for option in costs.options[:2]]
            assert found == pytest.approx(lowest[:2], rel=2e-3)
        assert (moment.verdict == "no_room") == (not plain)


@pytest.mark.parametrize("build", [Mscl, shaken])
def test_the_parts_sum_to_the_cost_that_decided(build):
    policy, verdicts = build(scenario_of("shared, weighted, two whole words")), set()
    replay = Replay(policy, PoissonTraffic(policy.scenario), [Intervention("cut", 620, ("8", "9"))])
    for number in range(600, 700):
        moment = replay.moment(number)
        costs = costs_of(moment)
        verdicts.add(moment.verdict)
        json.dumps(costs_json(costs), allow_nan=False)
        if moment.verdict == "no_room":
            assert (costs.options, costs.parts(), cost_rows(costs)) == ([], [], [])
            assert "No route had room" in costs.sentence()
            continue
        assert (costs.chosen.action, costs.chosen.slot) == (moment.action, moment.slot)
        for option in costs.options:
            assert sum(costs.items(option).values()) == option.exact >= costs.chosen.exact
        parts = fold(costs.parts(), 3)
        assert sum(part.chosen for part in parts) == costs.cost(costs.chosen)
        if costs.runner_up:
            assert sum(part.other for part in parts) == costs.cost(costs.runner_up)
        assert costs.sentence().startswith(option_label(costs.chosen))
    assert verdicts == {"accepted", "declined" if build is shaken else "no_room"}


def test_link_prices_are_those_charged():
    agent = shaken(scenario_of("per-direction"), worth=9)
    moment = moments(agent, 1, [Intervention("cut", 500, ("1", "2"))])[0]
    prices, costs = link_prices(moment), costs_of(moment)
    grids = list(moment.routes[moment.action].grids)
    assert costs.by_term(costs.chosen)["price"] == pytest.approx(moment.width * prices[grids].sum())
    assert np.flatnonzero(np.isnan(prices)).tolist() == [0, 1]
    assert link_prices(moments(Mscl(agent.scenario), 1)[0]) is None


def test_other_policies_have_no_costs():
    moment = moments(make_policy("ksp-ff", scenario_of("per-direction")), 1)[0]
    assert link_prices(moment) is None
    with pytest.raises(InputError, match="does not decide by cost"):
        costs_of(moment)


@pytest.mark.parametrize("name", ["mscl", "priced"])
@pytest.mark.parametrize(
    ("changes", "blocks_all"),
    [
        ({"slots": 1}, True),
        ({"max_km": 1}, True),
        ({"bit_rates": [(1e6, 1)]}, True),
        ({"slots": 64, "bit_rates": [(rate, 1) for rate in range(10, 900, 10)]}, False),
        ({"routes": [["1", "2"], ["1", "3", "2"]], "traffic": [("1", "2", 1)]}, False),
        ({"k": 50}, False),
    ],
)
def test_any_scenario_runs(name, changes, blocks_all):
    scenario = load_scenario("deeprmsa", load=30, **changes)
    policy = Mscl(scenario) if name == "mscl" else Priced(name, scenario)
    result = evaluate(policy, 200).summary()
    assert (result["blocking"] == 1) == blocks_all
    assert result["verdicts"]["wrong_route"] == result["verdicts"]["declined"] == 0
    assert len(policy.expected.widths) <= MAX_WIDTHS
    assert policy.network.k >= scenario.k
    assert (policy.network is scenario.network()) == ("routes" in changes)


@pytest.mark.parametrize("build", [Mscl, shaken])
def test_a_relaxed_link_carries_everything_between_its_ends(build):
    policy = build(load_scenario("deeprmsa", slots=10, traffic=[("1", "2", 1.0)], load=100))
    requests = PoissonTraffic(policy.scenario).take(300)
    assert Simulator.for_policy(policy).run(policy, requests).rejected.any()
    assert not Simulator(policy.network.relaxed(0)).run(policy, requests).rejected.any()


def test_even_untrained_priced_beats_mscl_which_beats_first_fit():
    scenario = load_scenario("deeprmsa")
    policies = Priced("priced", scenario), *(make_policy(n, scenario) for n in ("mscl", "ksp-ff"))
    priced, mscl, first_fit = (evaluate(policy, 40_000).blocking for policy in policies)
    assert priced < 0.85 * mscl < 0.85 * first_fit / 3


@pytest.mark.parametrize("case", CHANGES)
def test_mscl_s_sweep_decides_as_the_search_that_explains_it(case):
    policy = Mscl(scenario_of(case))
    searching = CostPolicy("mscl", policy.scenario, policy.expected, policy.tables)
    requests, logs = PoissonTraffic(policy.scenario, streams=2).take(400), []
    for each in (policy, searching):
        simulator = Simulator.for_policy(each, 2)
        simulator.run(each, requests[:, :100])
        simulator.cut(3)
        logs.append(simulator.run(each, requests[:, 100:]).decisions)
    np.testing.assert_array_equal(*logs)
