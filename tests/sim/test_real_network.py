"""Modes, GSNR, fibres, reserved spectrum and an inventory, all at once, against a plain model."""

import math
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.networks import random_agent, topology_of
from support.plain_network import EDGES, PlainNetwork, real_scenario
from xrlcore.errors import InputError
from xrlcore.network.inventory import LitLightpath, Reserved
from xrlcore.network.modes import Mode
from xrlcore.policies.cost.policy import Mscl
from xrlcore.policies.cost.priced import Priced
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.policies.rules import RulePolicy
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.replay import Replay
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import NoTraffic, PoissonTraffic

LINE = topology_of((0, 1, 100), (1, 2, 100))


def lit(name, first_slot, slots=2, nodes=(0, 1), **more):
    return LitLightpath(name=name, nodes=nodes, first_slot=first_slot, slots=slots, **more)


def assert_same_spectrum(simulator, plain):
    network, free = simulator.network, simulator.spectrum().free
    for nodes in [*EDGES, *(edge[::-1] for edge in EDGES)]:
        ours = [set(np.flatnonzero(row)) for row in free[:, network.along(nodes).grids[0]]]
        theirs = plain.fibres(plain.hops(nodes)[0])
        assert ours == theirs + [set()] * (len(ours) - len(theirs))
    assert set(simulator.lightpaths()["request"]) == set(plain.lit)


def any_path(scenario, rng):
    return rng.choice(
        list(nx.all_simple_paths(scenario.topology.graph(), *rng.sample(range(5), 2)))
    )


def disturb(simulator, plain, rng):
    """A cut, a repair, a release, or a lightpath on a path of its own."""
    link, what = rng.randrange(len(EDGES)), rng.choice(["cut", "repair", "release", "light"])
    if what == "cut" and not plain.down:
        assert set(simulator.cut(link)["request"]) == plain.cut(EDGES[link])
    elif what == "repair" and plain.down:
        simulator.repair(EDGES.index(plain.down.pop()))
    elif what == "release" and plain.lit:
        chosen = rng.choice(sorted(plain.lit))
        simulator.release([chosen])
        plain.release(lambda identity, _: identity == chosen)
    elif starts := plain.starts(path := any_path(plain.scenario, rng), 2):
        slot, identity = rng.choice(starts), 1000 + simulator.number
        simulator.light(simulator.network.along(path), slot, 2, request=identity)
        plain.light(identity, path, slot, 2)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_any_actions_and_events_give_the_plain_model_s_features_verdicts_and_spectrum(seed):
    scenario, rng = real_scenario(seed), random.Random(seed)
    simulator, plain = Simulator(scenario.network()), PlainNetwork(scenario)
    for number, request in enumerate(PoissonTraffic(scenario, seed).take(90)[0][:, None]):
        arrival, holding, bit_rate, src, dst, _ = request[0]
        simulator.arrive(request)
        plain.release(lambda _, lit, now=arrival: lit.end <= now)
        if rng.random() < 0.15:
            disturb(simulator, plain, rng)
        routes = simulator.network.candidates(src, dst)
        rows = [plain.features(route.nodes, bit_rate) for route in routes]
        np.testing.assert_allclose(simulator.observe(request)[0, 3:], np.ravel(rows), rtol=1e-6)

        action = rng.choice([0, 0, 1, 1, 2, 3])
        slot = rng.randrange(scenario.slots + 10) if rng.random() < 0.3 else -1
        decision = simulator.force(request, action, slot)[0]
        verdict = "no_room"
        if any(row[0] >= 0 for row in rows):
            verdict = "declined" if action == scenario.k else "wrong_route"
        if action < scenario.k:
            nodes, (lowest, width) = routes[action].nodes, rows[action][:2]
            first = lowest if slot < 0 else slot
            if first in plain.starts(nodes, width):
                verdict = "accepted"
                plain.light(number, nodes, first, width, arrival + holding)
                assert (decision["slot"], decision["width"]) == (first, width)
        assert VERDICTS[decision["verdict"]] == verdict
        if number % 15 == 14:
            assert_same_spectrum(simulator, plain)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_a_spectrum_answers_for_any_path_and_any_lightpaths_or_links(seed):
    scenario, rng = real_scenario(seed), random.Random(seed)
    simulator = Simulator(network := scenario.network())
    simulator.run(Heuristic("ksp-ff", scenario), PoissonTraffic(scenario, seed).take(300))
    gone = [Lightpath.of(network, record) for record in simulator.lightpaths()[::3]]
    spectrum, plain = simulator.spectrum().without(gone), PlainNetwork.like(simulator, scenario)
    plain.release(lambda name, _: name in {lightpath.name for lightpath in gone})
    for bit_rate in (100, 300, 800, 3000):
        route = network.along(path := any_path(scenario, rng))
        mode, width = plain.mode_and_width(path, bit_rate)
        assert (route.mode(bit_rate), route.slots_needed(bit_rate)) == (mode, width)
        starts = list(plain.starts(path, width))
        assert np.flatnonzero(spectrum.starts(route, width)).tolist() == starts
        assert spectrum.first_fit(route, width) == min(starts, default=-1)
        by_grid = spectrum.starts_by_grid(route.grids, width)
        assert np.flatnonzero(by_grid.all(axis=0)).tolist() == starts
        assert np.flatnonzero(by_grid[0]).tolist() == list(plain.starts(path[:2], width))

        widest, rate = spectrum.widest(route), route.highest_rate(spectrum.widest(route))
        assert not plain.starts(path, widest + 1)
        assert not widest or plain.starts(path, widest)
        assert not spectrum.fits(route, rate + 1)
        assert not rate or spectrum.fits(route, rate)
        if starts:
            fibres = plain.lowest_fibres(path, starts[-1], width)
            assert spectrum.fibres_for(route, starts[-1], width) == fibres
            spectrum = spectrum.taking(route, starts[-1], width)
            plain.light(bit_rate, path, starts[-1], width)


POLICIES = {
    "ff-ksp": lambda scenario: Heuristic("ff-ksp", scenario),
    "neural": random_agent,
    "rules": lambda scenario: RulePolicy("rules", scenario, [{"action": 1, "when": []}]),
    "function": lambda scenario: FunctionPolicy("f", scenario, lambda _, masks: masks.argmax(1)),
    "mscl": Mscl,
    "priced": lambda scenario: Priced("priced", scenario),
}


@pytest.mark.parametrize("name", POLICIES)
def test_a_saved_state_gives_the_same_spectrum_and_the_same_decision(name):
    scenario = real_scenario(7)
    assert scenario.network().fibres.max() > 1
    replay = Replay(POLICIES[name](scenario), PoissonTraffic(scenario))
    assert "wrong_route" not in np.take(VERDICTS, replay.log(0, 600).decisions["verdict"])
    for number in (5, 590, 599):
        then = replay.moment(number)
        saved = scenario.replace(lightpaths=then.before.inventory(then.arrival), load=0)
        demand = Intervention("inject", 0, (str(then.src), str(then.dst)), then.bit_rate)
        now = Replay(POLICIES[name](saved), NoTraffic(saved), [demand]).moment(0)
        np.testing.assert_array_equal(now.before.spectrum().free, then.before.spectrum().free)
        assert (now.action, now.slot, now.verdict) == (then.action, then.slot, then.verdict)


@pytest.mark.parametrize(("fibres", "reserved"), [(2, 0), (4, 6)])
def test_fibres_give_erlang_b(fibres, reserved):
    scenario = Scenario(
        topology=topology_of((0, 1, 80)).with_fibres({0: fibres}),
        slots=30,
        load=16,
        bit_rates=[(100, 1)],
        transceivers=[Mode(name="100G", gbps=100, ghz=37.5, reach_km=100)],
        reserved=[Reserved(first_slot=9, slots=reserved)] if reserved else [],
        lightpaths=[lit(f"LP {at}", 27, 3) for at in range(fibres)],
    )
    erlang_b = 1.0
    for servers in range(1, fibres * (27 - reserved) // 3 + 1):
        erlang_b = 16 * erlang_b / (servers + 16 * erlang_b)
    result = evaluate(Heuristic("ksp-ff", scenario), 1_000_000)
    assert result.interval.low < erlang_b < result.interval.high


def test_agents_keep_running_when_fibres_are_added():
    before = real_scenario(3, load=150)
    after = before.replace(topology=before.topology.with_fibres(dict.fromkeys(range(7), 8)))
    for kind, agent in ((NeuralPolicy, random_agent(before)), (Priced, Priced("priced", before))):
        moved = kind.from_bytes(agent.to_bytes(), agent.name, after)
        no_room = [evaluate(each, 2000).summary()["verdicts"]["no_room"] for each in (agent, moved)]
        assert no_room[1] < no_room[0]


def test_a_relaxed_link_leaves_the_inventory_on_its_fibres_elsewhere():
    rows = [lit("a", 0, nodes=(0, 1, 2), fibres=(1, 2))]
    scenario = Scenario(topology=LINE.with_fibres({0: 2, 1: 3}), slots=4, lightpaths=rows)
    free = Simulator(scenario.network().relaxed(0)).spectrum().free
    assert np.argwhere(~free[:, 1]).tolist() == [[2, 0], [2, 1]]


@pytest.mark.parametrize("name", ["Ring: west", "1001", "0"])
def test_a_lightpath_is_released_by_name_and_reserved_slots_never(name):
    reserved = [Reserved(first_slot=0, slots=3)]
    scenario = Scenario(topology=LINE, slots=6, lightpaths=[lit(name, 3, 3)], reserved=reserved)

    def demand(*texts):
        events = map(Intervention.parse, ["inject:0:n0:n1:100", *texts])
        return Replay(Heuristic("ksp-ff", scenario), NoTraffic(scenario), list(events)).moment(0)

    release = Intervention.releasing(0, scenario.network(), -1)
    assert Intervention.parse(str(release)) == release
    assert not demand().accepted
    assert demand(str(release)).slot == demand(f"release:0:{name.replace(':', '%3A')}").slot == 3
    assert demand("cut:0:n0:n1", "repair:0:n0:n1").slot == 3
    with pytest.raises(InputError, match="Unknown lightpath 'reserved'"):
        demand("release:0:reserved")


def test_without_a_load_only_traffic_is_refused():
    policy = Heuristic("ksp-ff", scenario := Scenario(topology=LINE))
    for attempt in (
        lambda: evaluate(policy),
        lambda: Replay(policy, NoTraffic(scenario)).moment(0),
    ):
        with pytest.raises(InputError, match="needs a 'load'"):
            attempt()


def test_a_route_out_of_reach_tells_its_shortfall():
    links = [link.model_copy(update={"gsnr_db": 20}) for link in LINE.links]
    topology = LINE.model_copy(update={"links": tuple(links)})

    def shortfall(*limits):
        modes = [Mode(name="m", gbps=100, ghz=50, **limit) for limit in limits]
        scenario = Scenario(topology=topology, transceivers=modes, margin_db=1)
        return scenario.network().along((0, 1, 2)).shortfall

    assert shortfall({"reach_km": 200}) is None
    assert shortfall({"reach_km": 120}, {"reach_km": 150})[1:] == (50, 0)
    missing = 18 + 1 - (20 - 10 * math.log10(2))
    assert shortfall({"gsnr_db": 25}, {"gsnr_db": 18})[1:] == pytest.approx((0, missing))


def test_rows_that_name_no_fibre_find_one_whenever_there_is_a_way():
    rows = [lit("a", 0), lit("d", 3), lit("b", 1), lit("c", 2)]  # in this order, c would find none
    network = Scenario(topology=LINE.with_fibres({0: 2}), lightpaths=rows).network()
    assert network.fibres_taken(network.inventory).tolist() == [0, 1, 1, 0]


def test_a_route_over_too_many_links_with_several_fibres_is_refused():
    chain = topology_of(*((at, at + 1, 1) for at in range(22)))
    with pytest.raises(InputError, match="Node 0 to Node 22 crosses too many"):
        Scenario(topology=chain.with_fibres(dict.fromkeys(range(22), 8))).network()
