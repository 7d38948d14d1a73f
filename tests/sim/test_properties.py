"""Seeded property tests, against a plain model of the spectrum."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.registry import first_fit_heuristics
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import ACCEPTED, VERDICTS
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

scenarios = st.builds(
    lambda slots, spectrum, top, k, guard: load_scenario(
        "operator",
        slots=slots,
        spectrum=spectrum,
        load=slots * 100 / top + 5,
        bit_rates=[(25, 3), (top / 2, 1), (top, 1)],
        k=k,
        guard_slots=guard,
    ),
    slots=st.sampled_from([1, 7, 63, 64, 65, 127, 128, 129, 200]),
    spectrum=st.sampled_from(["shared", "per-direction"]),
    top=st.sampled_from([100, 1600]),  # the widest requests span three words
    k=st.sampled_from([1, 3]),
    guard=st.integers(0, 1),
)


def plain_features(free, route, bit_rate, guard):
    needed = math.ceil(bit_rate / route.modes[0].gbps) + guard
    text = "".join("1" if slot else " " for slot in free[list(route.grids)].all(axis=0))
    start, sizes = text.find("1" * needed), [len(block) for block in text.split()]
    block = len(text[start:].split()[0]) if start >= 0 else 0
    return [start, needed, block, sum(sizes), sum(sizes) / max(len(sizes), 1)]


@settings(max_examples=15)
@given(scenarios, st.integers(0, 99))
@example(load_scenario(slots=1100, bit_rates=[400, 2000]), 0)  # long spectra have their own loop
def test_any_actions_give_the_plain_model_s_features_verdicts_and_spectrum(scenario, seed):
    network, rng = scenario.network(), np.random.default_rng(seed)
    simulator = Simulator(network)
    free, held = np.ones((network.grid_count, scenario.slots), bool), []
    for request in PoissonTraffic(scenario, seed).take(120)[0][:, None]:
        arrival, holding, bit_rate, src, dst, _ = request[0]
        for lightpath in [lightpath for lightpath in held if lightpath[0] <= arrival]:
            held.remove(lightpath)
            free[lightpath[1]] = True
        routes = network.candidates(src, dst)
        rows = [plain_features(free, route, bit_rate, scenario.guard_slots) for route in routes]
        simulator.arrive(request)
        np.testing.assert_allclose(simulator.observe(request)[0, 3:], np.ravel(rows), rtol=1e-6)

        action = int(rng.integers(scenario.k + 1))
        slot = int(rng.integers(scenario.slots + 70)) if rng.random() < 0.3 else -1
        decision = simulator.force(request, action, slot)[0]
        verdict = "no_room"
        if any(row[0] >= 0 for row in rows):
            verdict = "declined" if action == scenario.k else "wrong_route"
        if action < scenario.k and rows[action][0] >= 0:
            first, width = rows[action][0] if slot < 0 else slot, rows[action][1]
            cells = list(routes[action].grids), slice(first, first + width)
            if first + width <= scenario.slots and free[cells].all():
                verdict, free[cells] = "accepted", False
                held.append((arrival + holding, cells))
                assert (decision["slot"], decision["width"]) == (first, width)
        assert VERDICTS[decision["verdict"]] == verdict
        np.testing.assert_array_equal(simulator.spectrum().free.any(axis=0), free)


@settings(max_examples=40)
@given(scenarios, st.sampled_from(first_fit_heuristics()), st.integers(0, 99))
def test_no_overlap_and_no_leaked_slot(scenario, name, seed):
    policy = Heuristic(name, scenario)
    simulator, traffic = Simulator.for_policy(policy, 2), PoissonTraffic(scenario, seed, 2)
    simulator.run(policy, traffic.take(1500))
    for stream in range(2):
        users = np.zeros((policy.network.grid_count, scenario.slots), int)
        for _, _, _, route, slot, width, _ in simulator.lightpaths(stream).tolist():
            assert slot + width <= scenario.slots
            users[list(policy.network.route(route).grids), slot : slot + width] += 1
        np.testing.assert_array_equal(users, ~simulator.spectrum(stream).free.any(axis=0))
    last = traffic.take(1)[:, 0]
    last["arrival"] = 1e12
    simulator.arrive(last)
    np.testing.assert_array_equal(simulator.state.free, Simulator(policy.network, 2).state.free)


@given(st.integers(0, 2**32 - 1), st.integers(0, 300), st.integers(1, 6))
def test_a_stream_ignores_its_neighbours_and_its_chunks(seed, cut, streams):
    scenario = load_scenario("deeprmsa")
    alone = PoissonTraffic(scenario, seed, [streams - 1]).take(300)[0]
    batch = PoissonTraffic(scenario, seed, streams)
    joined = np.concatenate([batch.take(cut), batch.take(300 - cut)], axis=1)
    np.testing.assert_array_equal(joined[-1], alone)
    training = PoissonTraffic(scenario, seed, [streams - 1], purpose="train").take(300)[0]
    assert not np.isin(training["holding"], alone["holding"]).any()


def test_policies_meet_the_same_requests():
    scenario = load_scenario("operator")
    offered = [
        evaluate(Heuristic(name, scenario), 20_000, 4).gbps.sum(axis=1)
        for name in ("sp-ff", "random")
    ]
    np.testing.assert_array_equal(*offered)


def test_a_seed_names_the_same_requests_for_good():
    first = PoissonTraffic(load_scenario("operator"), 0).take(2)[0]
    assert first[["src", "dst", "bit_rate"]].tolist() == [(11, 6, 31), (2, 8, 92)]
    np.testing.assert_allclose(first["arrival"], [0.0839840202970, 0.1308215914002])


def test_traffic_follows_the_scenario():
    scenario = load_scenario("operator", truncate_holding=True)
    requests = PoissonTraffic(scenario).take(400_000)[0]
    assert requests["holding"].max() < 50
    load = requests["holding"].sum() / requests["arrival"][-1]
    assert load == pytest.approx(scenario.real_load, rel=0.01)
    assert scenario.real_load == pytest.approx(0.687 * 500, rel=0.001)
    assert set(requests["bit_rate"]) == set(range(25, 101))
    share = np.mean((requests["src"] == 11) & (requests["dst"] == 13))
    assert share == pytest.approx(81 / sum(weight for *_, weight in scenario.traffic), rel=0.02)
    assert requests["arrival"][scenario.warm_up] > 5 * scenario.mean_holding


@pytest.mark.parametrize("requests", [1, 7, 10_003])
def test_exactly_the_requests_asked_for_count_whatever_the_threads(requests):
    policy = Heuristic("ksp-ff", load_scenario("paper"))
    one, two = (evaluate(policy, requests, threads=threads) for threads in (1, 3))
    assert one.requests == requests
    assert one.summary() == two.summary()
    assert one.interval.low <= one.blocking + 1e-12 <= one.interval.high + 2e-12


def test_intervals_cover_the_long_run_value():
    policy = Heuristic("ksp-ff", load_scenario("deeprmsa"))
    truth = evaluate(policy, 5_000_000, 999).blocking
    intervals = [evaluate(policy, 20_000, seed).interval for seed in range(100)]
    assert 88 <= sum(low <= truth <= high for _, low, high in intervals) <= 99


def test_no_rejection_does_not_prove_zero_blocking():
    result = evaluate(Heuristic("ksp-ff", load_scenario("operator", load=1)), 1000)
    assert result.verdicts[:, ACCEPTED].sum() == 1000
    assert result.interval == pytest.approx((0, 0, 0.00368), abs=1e-5)
