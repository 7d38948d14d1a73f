"""Live's spectrum shows what the simulator holds."""

import re

import numpy as np
import pytest

from support.plain_network import real_scenario
from xrlcore.pipeline.runs import Run
from xrlcore.plots.pictures import lightpath_bars, spectrum
from xrlcore.plots.pictures.live_view import live_view
from xrlcore.plots.pictures.route_table import Side


def cells(markup):
    """Each painted slot, with the top of its lane."""
    bars = re.findall(r"M(\d+) ([\d.]+)h(\d+)v", markup)
    return sorted((float(top), int(x) + at) for x, top, width in bars for at in range(int(width)))


@pytest.mark.parametrize("most_bars", [6000, 0])
@pytest.mark.parametrize("seed", range(4))
def test_each_lit_or_reserved_slot_of_each_fibre_is_painted(seed, most_bars, monkeypatch):
    monkeypatch.setattr(lightpath_bars, "_MOST_BARS", most_bars)
    moment = Run(real_scenario(seed), "ksp-ff").replay().moment(60)
    network, free = moment.network, moment.after.spectrum().free
    links = range(len(network.topology.links))
    picture = str(spectrum.spectrum_heatmap([moment], links, ["red"]))
    lanes = [
        (fibre, grid)
        for link in links
        for fibre in range(network.topology.links[link].fibres)
        for grid in network.grids_of(link)
    ]
    tops = [top for top, _ in lightpath_bars.Lanes(network, links).by_fibre_and_grid.values()]
    assert tops == sorted(set(tops))
    reserved, lit = [], []
    for top, (fibre, grid) in zip(tops, lanes, strict=True):
        for slot in np.flatnonzero(~free[fibre, grid]):
            (reserved if network.reserved[grid, slot] else lit).append((top, slot))
    hatched, _, bars = picture.partition('<g class="inventory">')
    assert cells(hatched) == reserved
    assert sorted(set(cells(bars))) == lit


def test_carrier_shows_names_frequencies_modes_and_gsnr():
    replay = Run("carrier", "ksp-ff").replay()
    moment = replay.moment(replay.find(0, lambda log: ~log.rejected))
    picture, route = live_view([Side(replay, moment)]), moment.routes[moment.action]
    scenario = moment.policy.scenario
    row = scenario.lightpaths[0]
    centre = 191.325 + 0.0125 * (row.first_slot + row.slots / 2)
    assert re.search(f"<title>{row.name}: [^<]* centred on {centre:.10g} THz", picture)
    assert 'data-request="-' not in picture
    assert re.search(
        f"{route.gsnr_db:.1f} dB, (\\d × )?{route.mode(moment.bit_rate).name}<", picture
    )
    assert "No room right now" in picture
