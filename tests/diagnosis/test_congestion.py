import numpy as np
import pytest

from support.networks import topology_of
from support.plain_network import real_scenario
from xrlcore.diagnosis import congestion
from xrlcore.pipeline.runs import Run
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import pair_weights


@pytest.mark.parametrize("seed", range(8))
def test_the_share_is_that_of_trying_every_request(seed):
    scenario = real_scenario(seed)
    moment = Run(scenario, "ksp-ff", interventions=["cut:90:0:1"]).replay().moment(100)
    spectrum, total = moment.after.spectrum(), sum(weight for _, weight in scenario.bit_rates)
    expected = sum(
        share * weight / total
        for pair, share in np.ndenumerate(pair_weights(scenario))
        for rate, weight in scenario.bit_rates
        if not any(spectrum.fits(route, rate) for route in moment.network.candidates(*pair))
    )
    assert congestion.no_room_share(scenario, spectrum) == (pytest.approx(expected), True)


def test_a_large_network_is_sampled(monkeypatch):
    moment = Run(policy="ksp-ff", overrides=("load=3000",)).replay().moment(4000)
    scenario, spectrum = moment.policy.scenario, moment.after.spectrum()
    exact = congestion.no_room_share(scenario, spectrum).share
    monkeypatch.setattr(congestion, "MOST_PAIRS", 150)
    sampled = congestion.no_room_share(scenario.replace(name="large"), spectrum)
    assert exact > 0.2
    assert sampled == (pytest.approx(exact, abs=0.12), False)


def test_the_share_counts_a_surge():
    line = topology_of((0, 1, 10), (1, 2, 10))
    scenario = Scenario(topology=line, load=1, surge=line.ids[:1])
    simulator = Simulator(scenario.network())
    simulator.cut(0)
    # Four of the six ordered pairs have the first node at one end, and each counts twice.
    share, _ = congestion.no_room_share(scenario, simulator.spectrum())
    assert share == pytest.approx(8 / 10)
