from datetime import datetime

import networkx as nx
import numpy as np
import pytest

from xrlcore.errors import InputError
from xrlcore.network.builtin import NSFNET
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim import traces
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.logs import log_file
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.traces import read_trace
from xrlcore.sim.traffic import PoissonTraffic

HEADER = "arrival,holding,src,dst,bit_rate\n"


@pytest.mark.parametrize("requests", [100, 20_000])  # large files take another path
def test_a_log_reads_back_bit_for_bit(tmp_path, requests):
    names = ["=SUM(A1)", "'-x", 'say "hi", <b>', "NA", "007", "# 7", "Köln;Süd"]
    scenario = load_scenario("deeprmsa", topology=nx.cycle_graph(names), default_km=9, load=5)
    policy = Heuristic("ksp-ff", scenario)
    with log_file(tmp_path / "log.csv", policy, scenario.warm_up) as record:
        evaluate(policy, requests, record=record)
    expected = PoissonTraffic(scenario).take(scenario.warm_up + requests)[0]
    expected["draw"] = 0
    assert (
        read_trace(tmp_path / "log.csv", scenario.topology).requests.tobytes() == expected.tobytes()
    )


@pytest.mark.parametrize(
    "times",
    [
        ("0", "90.5"),
        ("2024-02-28 23:59:00", "2024-02-29T00:00:30.5"),
        ("2024-03-31T01:59:00+01:00", "2024-03-31 01:00:30.500 UTC"),
        ("01.02.2024 23:59:00,0", "02.02.2024 00:00:30,5"),
        ("01/12/2024 23:59:00.0", "01/13/2024 00:00:30.5"),
        ("31/01/2024 23:59:00.0", "01/02/2024 00:00:30.5"),
        ("0:00:00", "00:01:30.5"),
    ],
)
def test_times_as_numbers_or_timestamps(save, times):
    text = "Start;Duration;From;To;Rate (Tb/s)\n{};1,5;seattle;2;0,1\n{};00;14;Houston;1\n"
    assert read_trace(save(text.format(*times)), NSFNET).requests.tolist() == [
        (0, 1.5, 100, 0, 1, 0),
        (90.5, 0, 1000, 13, 5, 0),
    ]


def test_a_workbook_with_end_times_in_any_order(save):
    noon, one, two = (datetime(2024, 1, 2, hour) for hour in (12, 13, 14))
    rows = [("start", "end", "src", "dst", "Gbps"), (one, two, 1, 2, 10), (noon, two, 3, 4, 20)]
    requests = read_trace(save({"Trace": rows}), NSFNET).requests
    assert requests.tolist() == [(0, 7200, 20, 2, 3, 0), (3600, 3600, 10, 0, 1, 0)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,1,1,2,9\n1,1,1,Huston,9", "row 3: Unknown node 'Huston'. Did you mean 'Houston'"),
        ("0,1,3,3,9", "row 2: '3' under 'dst' is also the source"),
        ("0,-1,1,2,9", "row 2: '-1' under 'holding' is negative"),
        ("nan,1,1,2,9", "row 2: 'nan' under 'arrival' is not a number"),
        ("0,1,1,2,0", "row 2: '0' under 'bit_rate'"),
        ("0,1,1,2", "row 2: 'bit_rate' is empty"),
        ("01/02/2024 10:00,1,1,2,9\n01/03/2024 10:00,1,1,2,9", "row 3: .* day first or month"),
        ("2024-01-02 10:00,1,1,2,9\n2024-01-02 11:00Z,1,1,2,9", "row 3: .* like the first"),
    ],
)
def test_bad_rows(save, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_trace(save(HEADER + rows), NSFNET)


@pytest.mark.parametrize(("unit", "arrival"), [("h", 0), ("s", 45730.375)])
def test_a_unit_of_time_on_one_column_only(save, unit, arrival):
    text = HEADER.replace("holding", f"holding ({unit})") + f"{arrival},1,1,2,9"
    with pytest.raises(InputError, match="a unit, or neither"):
        read_trace(save(text), NSFNET)


def test_a_large_file_with_irregular_rows_keeps_its_rows_and_their_numbers(save):
    rows = [f"{at},1.25,Salt Lake City,College Park,100" for at in range(60_000)]
    rows[7], rows[50_000] = "", rows[50_000] + ",,"
    arrivals = read_trace(save("Title\n" + HEADER + "\n".join(rows)), NSFNET).requests["arrival"]
    assert np.array_equal(arrivals, np.delete(np.arange(60_000), 7))
    with pytest.raises(InputError, match="row 60003: 'x'"):
        read_trace(save("Title\n" + HEADER + "\n".join([*rows, "x,1,1,2,9"])), NSFNET)


def test_a_late_row_settles_the_order_of_day_and_month(save):
    early = ["01/02/2024 00:00,1,1,2,9"] + ["01/03/2024 00:00,1,1,2,9"] * 50_000
    path = save(HEADER + "\n".join([*early, "01/13/2024 00:00,1,1,2,9"]))
    assert read_trace(path, NSFNET).requests["arrival"][[1, -1]].tolist() == [86400, 11 * 86400]


@pytest.mark.parametrize("rows", [101, 1000])
def test_too_many_rows(save, monkeypatch, rows):
    monkeypatch.setattr(traces, "MAX_TRACE_ROWS", 100)
    with pytest.raises(InputError, match="more than 100 rows"):
        read_trace(save(HEADER + "0,1,1,2,9\n" * rows), NSFNET)
