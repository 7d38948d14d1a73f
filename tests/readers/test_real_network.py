"""The tables of a real network, as files and inline."""

import networkx as nx
import pandas as pd
import pytest

from xrlcore import load_scenario
from xrlcore.errors import InputError
from xrlcore.network.inventory import LitLightpath, Reserved
from xrlcore.network.modes import Mode
from xrlcore.network.tables.lightpaths import lightpaths_csv
from xrlcore.sim.presets import parse_overrides

LIT = LitLightpath(name="one", nodes=(0, 1, 2), first_slot=139, slots=6, bit_rate=400)


def line(names="ABC", **keys):
    graph = nx.path_graph(names)
    return load_scenario("deeprmsa", topology=graph, default_km=100, **{"slots": 384} | keys)


@pytest.mark.parametrize(
    "content",
    [
        "name,nodes,first_slot,slots,bit_rate\none,A|B|C,139,6,400",
        "name,nodes,centre_thz,ghz,bit_rate,ends,fibres\none,A-B-C,193.1,75,400G,never,",
        "Circuit ID;Path;Frequency (THz);Width (GHz);Rate (Tb/s)\none;a > b > c;193,100;75;0,4",
        "Service,Route,Center [GHz],Spacing,Gbps\none,A → B → C,193100,75 GHz,400",
        "name,nodes,start slot,width (slots),centre,ghz,rate\none,A B C,139,6,193.1,75,400",
        "name,nodes,centre,spacing,rate\n,,THz,GHz,Gb/s\none,A|B|C,193.1,75,400",
        {
            "Inventory": [
                ("Name", "Path", "Centre", "GHz", "Rate"),
                ("one", "A,B,C", 193.1, 75, 400),
            ]
        },
    ],
)
def test_an_inventory_as_planners_write_it(save, content):
    assert line(lightpaths=save(content)).lightpaths == (LIT,)


@pytest.mark.parametrize(
    "rows",
    [
        [LIT],
        [["one", "A|B|C", 139, 6, 400]],
        [{"name": "one", "nodes": ["A", "B", "C"], "centre_thz": 193.1, "ghz": 75, "rate": 400}],
        pd.DataFrame([LIT.model_dump() | {"nodes": "A|B|C", "ends": float("nan")}]),
    ],
)
def test_an_inline_inventory(rows):
    assert line(lightpaths=rows).lightpaths == (LIT,)


def test_the_grid_decides_the_slots():
    row = {"name": "x", "nodes": "A|B", "centre_thz": 193.103, "ghz": 43.75}  # 193.103125
    found = line(lightpaths=[row], slot_ghz=6.25, start_thz=193.0).lightpaths[0]
    assert (found.first_slot, found.slots) == (13, 7)
    with pytest.raises(InputError, match=r"row 1: its edges.* are off the grid of 12\.5 GHz"):
        line(lightpaths=[row])
    with pytest.raises(InputError, match="lightpaths=none"):
        load_scenario(line(lightpaths=[LIT]), slot_ghz=6.25)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,A|B,0,4\n\nb,C|B|A,8,4\nc,A|B|C,3,4", "row 2 and row 5: .*'a' and 'c' overlap"),
        ("a,A|B,0,4\na,B|C,0,4", "row 2 and row 3: Two lightpaths are named"),
        ("a,A|C,0,4", "row 2: No link joins 'A' and 'C'"),
        ("a,A|D,0,4", "row 2: Unknown node 'D'"),
        ("a,,0,4", "row 2: 'nodes' is empty"),
        ("a,A|B,0.5,4", "row 2: '0.5' under 'first_slot' is not one of slots 0 to 383"),
        ("a,A|B,0,", "row 2: 'slots' is empty"),
        ("a,A|B,,", "row 2: it gives neither"),
        ("a,A|B,382,4", "row 2: .* runs to slot 385"),
        ("a,A|B,100,4", "row 2: .* reserved"),
        ("a,A|B,,,1550.12,50", "row 2: '1550.12' under 'centre' puts the lightpath outside"),
        ("a,A|B,0,4,193.1,50", "row 2: its frequencies are slots 140 to 143"),
        ("a,A|B,0,4,,,1", "row 2: .* fibre 1 of"),
        ("a,A|B,0,4,,,first", "row 2: 'first' should be a fibre for each hop"),
        ("a,A|B,0,4,,,-1", "row 2: '-1' should be a fibre"),
    ],
)
def test_bad_rows_of_an_inventory(save, rows, cause):
    path = save(f"name,nodes,first_slot,slots,centre,ghz,fibres\n{rows}")
    with pytest.raises(InputError, match=f"input.csv, {cause}"):
        line(lightpaths=path, reserved=[["", "", 102, 1]])


@pytest.mark.parametrize("names", ["ABC", ["=1+1", 'a, "b"', "x|y"], ["# 7", "[0]", "Köln - Süd"]])
def test_a_written_inventory_reads_back(save, names):
    lit = (
        LitLightpath(name="=cmd()", nodes=(0, 1, 2), first_slot=0, slots=4, fibres=(1, 0)),
        LitLightpath(name="7", nodes=(0, 1), first_slot=0, slots=3, bit_rate=1.125, ends=0.1 + 0.2),
    )
    scenario = line(names, fibres=[[*names[:2], 2]])
    for lightpaths in (lit, ()):
        data = lightpaths_csv(scenario.topology, lightpaths)
        assert b"\n=" not in data
        assert b",=" not in data
        assert load_scenario(scenario, lightpaths=save(data)).lightpaths == lightpaths


def test_reserved_ranges_round_outward_and_end_with_the_band(save):
    text = "From,To,From (THz),To (THz)\nB,A,191.35,191.4\n,,191.33,191.351\n,,196.1,199"
    assert line(reserved=save(text)).reserved == (
        Reserved(between=(1, 0), first_slot=2, slots=4),
        Reserved(first_slot=0, slots=3),
        Reserved(first_slot=382, slots=2),
    )
    assert line(reserved=save("first_slot,slots\n0,3")).reserved == (
        Reserved(first_slot=0, slots=3),
    )


def test_transceivers_as_a_data_sheet_has_them(save):
    text = "Mode;Line rate (Gb/s);Width (GHz);Reach (km);Required OSNR (dB)\nZR;400;75;120;\n"
    scenario = line(transceivers=save(text + "LH;200;87,5;4000;"))
    assert scenario.transceivers == (
        Mode(name="ZR", gbps=400, ghz=75, reach_km=120),
        Mode(name="LH", gbps=200, ghz=87.5, reach_km=4000),
    )
    assert (scenario.guard_slots, load_scenario(scenario, transceivers="none").guard_slots) == (
        0,
        1,
    )
    with pytest.raises(InputError, match="give it as 'transceivers'"):
        line(modulations=save(text))


def test_fibres_go_over_the_topologys_own(save):
    topology = save("from,to,km,fibres\nA,B,1,3\nB,C,1,2")
    scenario = load_scenario(topology, load=1, **parse_overrides(['fibres=[["b", "A", 1]]']))
    assert [link.fibres for link in scenario.topology.links] == [1, 2]


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ('fibres=[["A", "C", 2]]', "'fibres', row 1: No link joins"),
        ('fibres=[["A", "B", 1.5]]', "row 1: .* whole number from 1 to 8"),
        ('fibres=[["A", "B", 2], ["B", "A", 3]]', "row 1 and row 2: .* different numbers"),
        ("fibres=2", "a list of rows such as"),
        ('reserved=[["A", "", 0, 4]]', "row 1: 'A' is only one end"),
        ("reserved=[{from_thz=193.2, to_thz=193.1}]", "row 1: .* not above"),
        ("reserved=[{from_thz=1530, to_thz=1531}]", "row 1: .* lies above slots 0 to 383"),
        ("reserved=[{from_thz=193.2}]", "needs a column 'to_thz'"),
        ("reserved=[{frm_thz=193.2}]", "Did you mean 'from_thz'"),
        ('transceivers=[["x", 100, 50]]', "needs a column 'reach_km'"),
        ('transceivers=[["x", 100, 50, 9], ["y", 100, 50]]', "row 2: the mode 'y' needs"),
        ('transceivers=[["x", 100, 0, 9]]', "row 1: Bad value 0.0 for 'ghz'"),
        ('transceivers=[{name="x", gbps=100, ghz=50, gsnr_db=12}]', "has none"),
        ('lightpaths=[{name="x", nodes="A|B"}]', "needs the columns 'first_slot'"),
        ("lightpaths=gone.csv", "no file 'gone.csv' for 'lightpaths'"),
        ("equipment=eqpt.json", "needs 'topology' to be a GNPy network"),
        ("slot_ghz=50", "12.5 or 6.25"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_values_are_named(pair, cause):
    with pytest.raises(InputError, match=cause):
        line(**parse_overrides([pair]))


def test_an_inventory_does_not_pass_to_another_topology():
    with pytest.raises(InputError, match="lightpaths=none"):
        load_scenario(line(lightpaths=[LIT]), topology="polska")


def test_xrl_topology_reads_every_table(xrl, xrl_json, tmp_path):
    xrl("templates", tmp_path)
    found = xrl_json("topology", tmp_path / "real-network.toml")
    assert [found[key] for key in ("fibres", "modes", "reserved", "lightpaths")] == [8, 5, 2, 3]
    lit = f"lightpaths={tmp_path / 'lightpaths.csv'}"
    _, out, _ = xrl("topology", tmp_path / "topology.csv", "--set", lit)
    assert "3 lightpaths, on 1.52% of the spectrum" in out  # (6 + 3 x 8 + 4) / (7 x 320)


def test_ends_in_hours_become_seconds_and_that_is_said(save):
    scenario = line(lightpaths=save("name,nodes,first_slot,slots,ends (h)\none,A|B,0,4,2"))
    assert scenario.lightpaths[0].ends == 7200
    assert "'mean_holding', must be in seconds" in dict(scenario.notes)["lightpaths"]
