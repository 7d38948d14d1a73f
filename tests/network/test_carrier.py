"""What the docs and the demo say of the `carrier` scenario."""

import pytest

from xrlcore import Heuristic, evaluate, load_scenario
from xrlcore.sim.facts import lit_share
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.simulator import Simulator


@pytest.fixture(scope="module")
def carrier():
    return load_scenario("carrier")


def test_a_third_is_lit_and_first_fit_blocks_one_percent(carrier):
    assert (carrier.notes, carrier.topology.notes) == ((), ())
    assert lit_share(carrier) == pytest.approx(1 / 3, abs=0.02)
    assert evaluate(Heuristic("ff-ksp", carrier), 200_000).blocking == pytest.approx(0.01, rel=0.15)


def test_hamburg_to_munich_takes_400g_only_once_a_lightpath_has_moved(carrier):
    network = carrier.network()
    simulator = Simulator(network)
    spectrum = simulator.spectrum()
    routes = network.candidates(*map(carrier.topology.position, ("Hamburg", "München")))
    assert not any(spectrum.fits(route, 400) for route in routes)

    def can_be_retuned(lightpath, route):
        freed, width = spectrum.without([lightpath]), route.slots_needed(400)
        slot = freed.first_fit(route, width)
        if slot < 0:
            return False
        return freed.taking(route, slot, width).first_fit(lightpath.route, lightpath.width) >= 0

    lit = (Lightpath.of(network, record) for record in simulator.lightpaths())
    assert any(can_be_retuned(lightpath, routes[0]) for lightpath in lit)
