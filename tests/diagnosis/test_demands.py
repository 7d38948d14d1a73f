"""One demand, headroom and saved states, through the command line."""

import json
import re

import numpy as np
import pytest

from xrlcore.diagnosis.demands import spectrum_at
from xrlcore.pipeline.runs import Run

DEMAND = ("why", "carrier", "--demand", "Hamburg", "München", 400)


@pytest.fixture
def span(tmp_path):
    """A – B – C with eight slots and no traffic. B – C is noisy, and A – B has a lightpath."""
    nodes = [{"id": name} for name in "ABC"]
    links = [
        {"source": "A", "target": "B", "distance": 80, "gsnr_db": 30},
        {"source": "B", "target": "C", "distance": 80, "gsnr_db": 15},
    ]
    (tmp_path / "span.json").write_text(json.dumps({"nodes": nodes, "links": links}))
    (tmp_path / "span.toml").write_text(
        'topology = "span.json"\nslots = 8\nmargin_db = 1\n'
        'transceivers = [{name = "200G", gbps = 200, ghz = 50, gsnr_db = 14.5}]\n'
        'lightpaths = [["LP:1, east", "A|B", 2, 2]]\nreserved = [{first_slot = 7, slots = 1}]\n'
    )
    return tmp_path / "span.toml"


def test_a_demand_needs_no_traffic_and_lightpaths_go_by_name(xrl_json, span):
    ask = "why", span, "--demand", "A", "B", 200, "--full"
    answer = xrl_json(*ask)
    (route,) = answer["routes"]
    assert (answer["verdict"], route["mode"], route["gsnr_db"]) == ("no_room", "200G", 30)
    (blocker,) = answer["fewest_blockers"]["lightpaths"]
    assert (blocker["name"], blocker["routes_with_room"]) == ("LP:1, east", [])
    assert "did not place" in answer["blame"]["sentence"]
    (remedy,) = answer["remedies"]["what_ifs"]
    assert xrl_json(*ask, "--do", remedy["do"])["verdict"] == "accepted"


def test_out_of_reach_gives_its_shortfall_and_the_margin_that_would_do(xrl, xrl_json, span):
    ask = "why", span, "--demand", "B", "C", 200
    answer = xrl_json(*ask)
    assert answer["routes"][0]["shortfall"] == {"mode": "200G", "km": 0, "db": 0.5}
    assert answer["link_shares"] == []
    out = xrl(*ask)[1]
    assert "0.5 dB short of GSNR" in out
    assert "leaves only 0.5 of the 1 dB margin" in out
    assert xrl_json(*ask, "--do", "mode:0:200G:B:C")["by_hand"]


def test_headroom_agrees_with_the_demands(xrl_json):
    pairs = xrl_json("headroom", "carrier")["pairs"]
    tightest = min(pairs, key=lambda pair: pair["max_bit_rate"])
    ask = "why", "carrier", "--demand", tightest["src"], tightest["dst"]
    assert len(pairs) == 17 * 16
    assert xrl_json(*ask, tightest["max_bit_rate"])["verdict"] == "accepted"
    assert xrl_json(*ask, tightest["max_bit_rate"] + 1)["verdict"] == "no_room"


@pytest.mark.parametrize(("scenario", "number"), [("carrier", 2000), ("deeprmsa", 1800)])
def test_a_saved_state_gives_the_same_spectrum_and_decision(xrl_json, tmp_path, scenario, number):
    saved, run = tmp_path / "state.csv", Run(scenario, "ksp-ff")
    number = run.replay().find(number)
    first = xrl_json("why", scenario, "--request", number, "--save-state", saved)
    demand = first["src"], first["dst"], first["bit_rate"]
    again = xrl_json("why", scenario, "--set", f"lightpaths={saved}", "--demand", *demand)
    for key in ("verdict", "features", "link_shares"):
        assert again[key] == first[key]
    assert again["remedies"]["wait"] == pytest.approx(first["remedies"]["wait"])
    loaded = Run(scenario, "ksp-ff", overrides=[f"lightpaths={saved}"])
    assert np.array_equal(spectrum_at(loaded).free, spectrum_at(run, number).free)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (DEMAND[:2], "--demand"),
        ((*DEMAND[:4], "Munchen", 400), "München"),
        ((*DEMAND[:5], "nan"), "bit rate"),
        ((*DEMAND, "--do", "wait:0:-1"), "wait:REQUEST:TIME"),
        ((*DEMAND, "--do", "route:0:Hamburg:München"), "No link joins"),
        ((*DEMAND, "--do", "route:0:Hamburg:Bremen:Hamburg"), "twice"),
        ((*DEMAND, "--do", "mode:0:400G:Hamburg:Bremen"), "400G regional"),
        ((*DEMAND, "--do", "move:0:HAM-KAR-01:384:Hamburg:Bremen"), "0 to 383"),
        ((*DEMAND, "--do", "move:0:nobody:3:Hamburg:Bremen"), "nobody"),
    ],
)
def test_bad_input_is_named(xrl, arguments, named):
    code, out, err = xrl(*arguments)
    assert (code, out) == (2, "")
    assert named in err


@pytest.mark.parametrize(
    ("what_if", "says"),
    [
        ("route:0:Hamburg:Hannover:Leipzig:Nürnberg:München", "where it does not fit"),
        ("move:0:HAM-KAR-01:3:Hamburg:Bremen", "cannot be done here"),
    ],
)
def test_a_what_if_that_comes_to_nothing_says_so(xrl, what_if, says):
    out = xrl(*DEMAND, "--do", what_if)[1]
    assert says in out
    assert "Rejected: no route had room" in out


@pytest.mark.parametrize("ask", [("headroom",), ("why", "--demand", "A", "B", 200)])
@pytest.mark.parametrize(
    ("what_if", "says"), [("cut:5:A:B", "after time 0"), ("inject:0:A:B:200", "'lightpaths'")]
)
def test_a_what_if_that_would_change_nothing_is_refused(xrl, span, ask, what_if, says):
    status, _, error = xrl(*ask, span, "--do", what_if)
    assert status == 2
    assert says in error


def test_a_trace_needs_no_load_for_the_full_answer(xrl_json, span):
    trace = span.with_name("trace.csv")
    trace.write_text("arrival,holding,src,dst,bit_rate\n0,5,A,B,200\n1,5,A,B,200\n")
    ask = "why", span, "--trace", trace, "--set", "lightpaths=none", "--request", 1, "--full"
    answer = xrl_json(*ask)
    assert (answer["verdict"], answer["reasons"]["surrogate"]) == ("no_room", None)


def test_a_remedy_spells_names_legibly(xrl_json):
    remedies = xrl_json(*DEMAND)["remedies"]["what_ifs"]
    assert remedies[0]["do"].startswith("change:0:Hamburg:München:")


def test_a_limit_on_length_is_not_blamed_on_a_mode(xrl_json, span):
    answer = xrl_json("why", span, "--demand", "A", "B", 200, "--set", "max_km=50")
    assert "30 km longer than the scenario's 'max_km'" in answer["summary"]


def test_tied_shares_begin_with_the_link_that_the_verdict_names(xrl):
    out = xrl(*DEMAND)[1]
    named = re.search(r"The largest share is .*, that of (.*)\.", out)[1]
    assert re.search(r"^ (.*?) +12\.5%", out, re.M)[1] == named


def test_a_study_with_no_load_is_refused_before_any_step(xrl, span):
    status, _, error = xrl("run", span, "--quick", "--out", span.with_name("study"))
    assert status == 2
    assert error.startswith("Error: Random traffic needs a 'load'")


def test_a_pair_with_no_route_is_not_the_tightest(xrl, tmp_path):
    (tmp_path / "apart.csv").write_text("source,target,km\nA,B,80\nC,D,900\n")
    out = xrl("headroom", tmp_path / "apart.csv")[1]
    assert "all 2 pairs can still get" in out
    assert "The tightest is C to D" in out
    listed = "--set", 'routes=["A|B"]', "--set", 'traffic=[["A", "B", 1]]'
    out = xrl("headroom", tmp_path / "apart.csv", *listed)[1]
    assert "The tightest is A to B" in out
    assert "no candidate route are left out" in out
