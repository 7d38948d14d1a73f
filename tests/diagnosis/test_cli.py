import json
import shlex

import pytest

from xrlcore.pipeline.runs import Run

KSP = ("why", "operator", "--policy", "ksp-ff", "--request")
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def line(tmp_path):
    """A – B – C with four slots, and a trace whose request 4 meets gaps that do not line up."""
    nodes = [{"id": "A", "label": HOSTILE}, {"id": "B"}, {"id": "C"}, {"id": "Island"}]
    links = [{"source": a, "target": b, "distance": 100} for a, b in ("AB", "BC")]
    (tmp_path / "line.json").write_text(json.dumps({"nodes": nodes, "links": links}))
    (tmp_path / "line.toml").write_text('topology = "line.json"\nload = 1\nslots = 4\nk = 2')
    (tmp_path / "trace.csv").write_text(
        "arrival,holding,src,dst,bit_rate\n"
        "0,20,A,B,50\n1,1.5,B,C,50\n2,10,B,C,50\n2.1,1,B,C,50\n3,5,A,C,50\n4,1,A,C,400\n"
    )
    scenario, trace = tmp_path / "line.toml", tmp_path / "trace.csv"
    return "why", scenario, "--trace", trace, "--policy", "ksp-ff", "--request"


def test_a_rejection_worked_out_on_paper(xrl_json, line):
    answer = xrl_json(*line, 4)
    (route,) = answer["routes"]
    assert answer["verdict"] == "no_room"
    assert route["nodes"] == ["A", "B", "C"]
    assert (route["req_slots"], route["largest_block"], route["cause"]) == (2, 0, "continuity")
    assert [path["request"] for path in answer["fewest_blockers"]["lightpaths"]] == [0]
    remedies = answer["remedies"]
    assert (remedies["max_bit_rate"], remedies["wait"], remedies["other_route"]) == (0, 9, None)
    assert remedies["rearrangement"]["moves"] == [
        {"name": "request 0", "request": 0, "kind": "retune", "nodes": ["A", "B"], "first_slot": 2}
    ]


def test_an_acceptance_and_a_request_that_can_never_fit(xrl_json, line):
    accepted, huge = xrl_json(*line, 0), xrl_json(*line, 5)
    assert accepted["verdict"] == "accepted"
    assert (accepted["remedies"]["max_bit_rate"], accepted["remedies"]["wait"]) == (150, 0)
    assert (huge["remedies"]["wait"], huge["fewest_blockers"]) == (None, None)


def test_what_ifs_and_the_command_that_reproduces_them(xrl_json, line):
    assert xrl_json(*line, 4, "--do", "release:4:0")["verdict"] == "accepted"
    assert xrl_json(*line, 4, "--do", "change:4:A:B:25")["verdict"] == "accepted"
    cut = xrl_json(*line, 4, "--do", "cut:4:B:C")
    assert (cut["routes"][0]["cause"], cut["routes"][0]["bottlenecks"]) == (
        "link_down",
        [["B", "C"]],
    )
    assert xrl_json(*shlex.split(cut["command"])[1:]) == cut


def test_full_text_and_an_offline_page_that_keeps_labels_as_text(xrl, line, tmp_path):
    code, out, _ = xrl(*line, 0, "--full", "--html", tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text()
    assert code == 0
    for text in (out, page):
        for part in ("Accepted on Route 1.", "On its own run", "Did the choice pay?", "futures"):
            assert part in text
    assert HOSTILE in out
    assert "&lt;script&gt;" in page
    assert "<svg" in page
    assert not any(tag in page for tag in ("<script", 'src="http', 'href="http', "url(http"))


def test_full_json_is_only_json(xrl, line):
    code, out, _ = xrl(*line, 0, "--full", "--json")
    answer = json.loads(out)
    assert code == 0
    assert answer["fork"]["others"][0]["action"] == 2
    assert answer["second_opinions"][0]["from_the_start"]["verdict"] == "accepted"
    groups = answer["reasons"]["groups"]
    assert groups["base"] + sum(groups["values"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("number", "change", "says"),
    [
        (4, "change:4:A:Island:50", "parts of the network that no link joins"),
        (4, "release:4:1", "there is none in service"),
        (5, "cut:4:B:C", "This run includes 1 intervention"),
    ],
)
def test_odd_what_ifs_are_told_truly(xrl, line, tmp_path, number, change, says):
    code, out, _ = xrl(*line, number, "--do", change, "--html", tmp_path / "why.html")
    assert code == 0
    assert says in out
    assert says in (tmp_path / "why.html").read_text()


def test_the_page_never_overwrites_the_trace(xrl, line):
    before = line[3].read_text()
    assert xrl(*line, 0, "--html", line[3])[0] == 2
    assert line[3].read_text() == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((*KSP, -1), "-1"),
        ((*KSP, 10**12), str(10**12)),
        (("why", "operator", "--policy", "ksp-f", "--request", 1), "'ksp-f'"),
        ((*KSP, 1, "--do", "cut:1"), "'cut:1'"),
        ((*KSP, 1, "--do", "cut:1:Seattle:Ithaca"), "'Ithaca'"),
        ((*KSP, 1, "--do", "change:1:1:1:50"), "two different nodes"),
    ],
)
def test_bad_input_is_named(xrl, arguments, named):
    code, out, err = xrl(*arguments)
    assert (code, out) == (2, "")
    assert named in err


def test_an_unlikely_draw_is_not_called_impossible(xrl):
    moment = Run("paper", "penalized").replay().moment(3031)
    assert 0 < moment.probabilities[moment.action] < 0.005
    out = " ".join(xrl("why", "paper", "--policy", "penalized", "--request", 3031)[1].split())
    assert "The policy draws its actions" in out
    assert "a probability of 0%" not in out
