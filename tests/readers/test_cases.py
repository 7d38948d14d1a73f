"""Ordinary files that are easy to misread or to refuse, and their relatives."""

import logging
from pathlib import Path

import pytest

from xrlcore import Intervention, Run, load_scenario, read_topology
from xrlcore.errors import InputError
from xrlcore.inputs.notes import gathering
from xrlcore.network.builtin import COST239
from xrlcore.network.tables.demands import read_traffic
from xrlcore.sim.traces import read_trace

CASES = Path(__file__).parents[1] / "data" / "cases"


@pytest.mark.parametrize(
    ("name", "nodes", "km"),
    [
        ("gnpy-two-distances.xlsx", ("Aa", "Bb"), 170),
        ("gnpy-amplifier-site.xlsx", ("Aa", "Bb"), 170),
        ("gnpy-yang.json", ("A", "B"), 70),
        ("headerless.txt", ("0", "1", "2"), 460),
        ("src-dst.json", ("0", "1"), 120),
        ("two.n2p", ("A", "B"), 170),
        ("old-workbook.xls", ("Zürich", "Milan", "7"), 370.125),
    ],
)
def test_the_fields_topologies(name, nodes, km):
    topology = read_topology(CASES / name)
    assert (topology.labels, topology.total_km) == (nodes, km)
    assert [link.fibres for link in topology.links] == [1] * (len(nodes) - 1)


def test_two_amplified_lines_between_two_roadms_are_two_fibres(save):
    sites = [("City", "Type"), ("A", "ROADM"), ("x", "ILA"), ("y", "FUSED"), ("z", None)]
    spans = [("A", "x", 10), ("y", "x", 20), ("y", "B", 30), ("B", "z", 40), ("A", "z", 5)]
    book = {"Nodes": [*sites, ("B", "ROADM")], "Links": [("Node A", "Node Z", "km"), *spans]}
    assert [(link.km, link.fibres) for link in read_topology(save(book)).links] == [(60, 2)]


def test_parallel_links_are_fibres_and_two_way_links_are_not(save):
    assert [(e.km, e.fibres) for e in read_topology(CASES / "parallel.csv").links] == [(95, 2)]
    text = "from,to,km,fibers,GSNR (dB)\nA,B,5,,21\nB,A,5,,20\nB,C,5,2,\nB,C,5,,\nC,B,5,3,"
    links = read_topology(save(text)).links
    assert [(link.fibres, link.gsnr_db) for link in links] == [(1, 20), (3, None)]
    edge = "edge [ source {} target {} km 5 ]"
    for second, fibres in (((1, 0), 1), ((0, 1), 2)):
        text = f"graph [ node [ id 0 ] node [ id 1 ] {edge.format(0, 1)} {edge.format(*second)} ]"
        assert read_topology(save(text, "a.gml")).links[0].fibres == fibres


@pytest.mark.parametrize("units", [",,m", "-,-,[m]", "name,name,(in metres)"])
def test_a_row_of_units(save, units):
    assert read_topology(save(f"from,to,length\n{units}\nA,B,1500")).total_km == 1.5
    with pytest.raises(InputError, match=r"row 2: .* contradicts"):
        read_topology(save(f"from,to,length (km)\n{units}\nA,B,1500"))


def test_whole_numbers_are_not_degrees():
    with pytest.raises(InputError, match="pixels"):
        read_topology(CASES / "grid.xml")


def test_an_open_quote_in_an_edge_list():
    with pytest.raises(InputError, match="row 3: a quote"):
        read_topology(CASES / "open-quote.csv")


@pytest.mark.parametrize("closed_by_another", [False, True])
@pytest.mark.parametrize(("rows", "at"), [(3000, 5), (3000, 100), (9000, 20), (45_000, 44_900)])
def test_an_open_quote_in_a_trace_of_any_size(save, rows, at, closed_by_another):
    lines = [f"{number},1,Paris,Milan,100,x" for number in range(rows)]
    lines[at] = lines[at].replace("x", '"duct')
    if closed_by_another:
        lines[at + 50] = lines[at + 50].replace("x", '19"')
    with pytest.raises(InputError, match=f"row {at + 2}: a quote"):
        read_trace(save("arrival,holding,src,dst,bit_rate,note\n" + "\n".join(lines)), COST239)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sweden-unknown-columns.csv", "row 1: Unknown node 'Malmo'"),
        ("sweden-site-codes.csv", "row 1: Unknown node 'GOT'"),
        ("gnpy-services.json", "service requests. Traffic is a matrix"),
        ("two.n2p", "no demands. Traffic is a matrix"),
    ],
)
def test_what_is_not_this_networks_traffic(name, cause):
    with pytest.raises(InputError, match=cause):
        read_traffic(CASES / name, read_topology(CASES / "sweden.csv"))


@pytest.mark.parametrize(
    ("matrix", "said"),
    [
        ("0,1,2\n3,0,4\n5,6,0", "its rows and columns. They were read as C, A, B"),
        ("B,0,1,2\nA,3,0,4\nC,5,6,0", "its columns. They were read as B, A, C"),
        (",A,B\nA,0,1\nB,2,0", "no row for C"),
        (",A,B\nA,0,1\nB,2,0\nC,1,1", "no column for C"),
    ],
)
def test_what_a_matrix_leaves_unsaid_is_noted(save, matrix, said):
    topology = read_topology(save("from,to,km\nC,A,1\nA,B,1", "line.csv"))
    with gathering() as notes:
        read_traffic(save(matrix), topology)
    assert said in " ".join(notes)


def trace(save, first, second, holding="holding (s)"):
    rows = f"{first},60,Paris,Milan,100\n{second},60,Paris,Milan,100"
    return save(f"timestamp,{holding},src,dst,bit_rate\n{rows}")


@pytest.mark.parametrize(("name", "gap"), [("epoch-ms.csv", 40), ("compact.csv", 1)])
def test_timestamps_that_look_like_numbers(name, gap):
    found = read_trace(CASES / name, COST239)
    assert (found.requests["arrival"].tolist(), found.in_seconds) == ([0, gap], True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1741942800", "1741942860"),
        ("1741942800000000", "1741942860000000"),
        ("1741942800000000000", "1741942860000000000"),
        ("202503142359", "202503150000"),
        ("20250314T235930Z", "20250315T000030Z"),
        ("20250314_235930", "20250315_000030"),
        ("20250314235930500", "20250315000030500"),
        ("10:01:00", "10:00:00"),
    ],
)
def test_a_minute_apart(save, first, second):
    found = read_trace(trace(save, first, second), COST239)
    arrivals = found.requests["arrival"]
    assert (arrivals[1] - arrivals[0], found.in_seconds) == (60, True)


@pytest.mark.parametrize(
    ("first", "second", "holding", "cause"),
    [
        ("23:59:00", "00:01:00", "holding", "row 3: .* next day or out of order"),
        ("1741942800000", "1741942860000", "holding", "row 2: .* milliseconds"),
        ("1741942800000", "1741942860", "holding (s)", "row 3: .* unit of the first"),
        ("1.74194E+12", "1.74194E+12", "holding (s)", "row 2: .* lost its last digits"),
        ("250314095959", "250314100000", "holding (s)", "row 2: .* too large"),
        ("2025031409", "2025031410", "holding (s)", "row 2: .* a date and an hour"),
        ("095959", "100000", "holding (s)", "row 2: .* hours, minutes and seconds"),
        ("20250314095959", "202503141000", "holding (s)", "row 3: .* like the first"),
    ],
)
def test_times_that_are_in_doubt(save, first, second, holding, cause):
    with pytest.raises(InputError, match=cause):
        read_trace(trace(save, first, second, holding), COST239)


def test_dates_and_durations_in_an_old_workbook():
    path = CASES / "old-workbook.xls"
    requests = read_trace(path, read_topology(path)).requests
    assert requests[["arrival", "holding"]].tolist() == [(0, 18 * 3600), (60, 36 * 3600)]


def test_a_trace_keeps_its_own_time(xrl):
    path = str(CASES / "epoch-ms.csv")
    run = Run("deeprmsa-cost239", "sp-ff", trace=path)
    run = run.intervene(Intervention.parse("inject:1:Paris:London:100"))
    assert run.replay().moment(1).request["holding"] == 3600
    full = "--set", "slots=5", "--set", "k=1", "--policy", "sp-ff", "--trace", path
    _, out, _ = xrl("why", "deeprmsa-cost239", *full, "--request", 1)
    assert "in 59 min" in out
    assert "time units" not in out


def test_skipped_columns_are_named_wherever_the_file_is_used(save, caplog):
    files = {
        "topology": save("from,to,km,slots\nA,B,1,80", "links.csv"),
        "traffic": save("from,to,weight,class\nA,B,1,gold", "demands.csv"),
        "modulations": save("name,bits,reach,vendor\nQPSK,2,,x", "formats.csv"),
        "routes": save("nodes,cost\nA|B,1", "routes.csv"),
    }
    requests = save("arrival,holding,src,dst,bit_rate,customer\n0,1,A,B,100,x", "trace.csv")
    overrides = tuple(f"{key}={path}" for key, path in files.items())
    with caplog.at_level(logging.WARNING, "xrlcore"):
        on_pages = Run("deeprmsa", "sp-ff", 0, overrides, trace=str(requests)).file_notes()
    for said in (caplog.text, " ".join(on_pages)):
        for name in ("slots", "class", "vendor", "cost", "customer"):
            assert repr(name) in said

    scenario = load_scenario("deeprmsa", **files)
    assert {key for key, _ in load_scenario(scenario, traffic="uniform").notes} == {
        "modulations",
        "routes",
    }


@pytest.mark.parametrize("header", ["width (GHz)", "Slots", "Baud rate"])
def test_modes_of_a_fixed_width_are_not_taken_for_modulation_formats(save, header):
    table = save(f"name,bits,reach,{header}\n400ZR,4,120,75", "formats.csv")
    with pytest.raises(InputError, match="give it as 'transceivers'"):
        load_scenario("deeprmsa", modulations=table)


def test_skipped_attributes_of_a_graphs_links_are_named(save, xrl):
    text = (CASES / "src-dst.json").read_text().replace('"length"', '"slots": 320, "length"')
    _, out, _ = xrl("topology", save(text, "a.json"))
    assert "a.json: skipped the link attribute 'slots'." in out
