"""Assessments, against Erlang B and against replays of the runs that they name."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from support.networks import erlang_b
from xrlcore import FunctionPolicy, Run, assess
from xrlcore.assessment import runner as running
from xrlcore.assessment.assessment import Rivals
from xrlcore.assessment.export import assessment_json
from xrlcore.assessment.findings import findings, worst_group
from xrlcore.assessment.stored import runner_of
from xrlcore.assessment.trials import Condition, Group, Trial
from xrlcore.intervals import rate_intervals
from xrlcore.progress import silent

ODD_NAME = "<b>C</b> & co"


@pytest.fixture
def ring(tmp_path):
    """Every request takes one slot. Only A and B talk: directly, or round by way of C."""
    (tmp_path / "ring.csv").write_text(
        f"source,target,km\nA,B,10\nB,{ODD_NAME},10\n{ODD_NAME},A,10\n"
    )
    (tmp_path / "ring.toml").write_text(
        'topology = "ring.csv"\nslots = 4\nk = 2\nload = 4\nguard_slots = 0\nbit_rates = "10"\n'
        'traffic = [["A", "B", 1]]\n'
    )
    return tmp_path / "ring.toml"


def test_every_figure_of_a_ring_is_erlang_s(ring):
    run = Run(ring, "ksp-ff")
    result = assessment_json(run, assess(run, "sp-ff", 400_000), 0.05)

    def erlang(load, slots):
        return pytest.approx(erlang_b(load, slots), rel=0.15, abs=1e-3)

    assert (result["blocking"], result["baseline"]) == (erlang(4, 8), erlang(4, 4))
    assert result["without_fragmentation"] == erlang(4, 8)
    assert [(p["src"], p["dst"], p["blocking"]) for p in result["pairs"]] == [
        ("A", "B", result["blocking"])
    ]
    assert [failure["blocking"] for failure in result["failures"]] == [erlang(4, 4)] * 3
    assert [failure["baseline"] for failure in result["failures"]] == [
        1,
        erlang(4, 4),
        erlang(4, 4),
    ]
    changes = [change["blocking"] for change in result["changes"]]
    assert changes == [erlang(3.2, 8), erlang(4.8, 8), erlang(8, 8), erlang(8, 8)]
    failed = [finding["name"] for finding in result["findings"] if finding["passed"] is not True]
    assert failed == ["cuts", "traffic"]


def test_a_target_within_the_interval_cannot_be_told(ring):
    assessment = assess(Run(ring, "ksp-ff"), requests=2_000)
    mean, low, high = assessment.usual.own.interval()
    passed = [findings(assessment, target)[0].passed for target in (0.99 * low, mean, high)]
    assert passed == [False, None, True]


def test_no_fibre_is_advised_while_the_policy_may_meet_the_target(ring):
    run = Run(ring, "ksp-ff")
    assessment = assess(run, requests=2_000)
    worse = Rivals({"sp-ff": assessment.rivals.tallies["sp-ff"]}, [])
    target = 0.9 * assessment.usual.own.blocking
    found = assessment_json(run, replace(assessment, rivals=worse), target)["findings"]
    assert "sp-ff, is worse" in found[5]["sentence"]
    assert found[5]["sentence"].endswith("too close to tell.")


def test_the_worst_pair_has_rejections_even_if_none_is_sure():
    spared, hit = Group(0, 20, 0, 0.0, 0.2, None), Group(1, 20, 5, 0.0, 0.6, 3)
    assert worst_group([spared, hit]) == hit


def test_intervals_allow_for_picking_the_worst_of_many():
    rng = np.random.default_rng(0)
    offered = rng.poisson(40, (20, 200, 90))  # batches, assessments, pairs
    _, low, _ = rate_intervals(rng.binomial(offered, 0.05), offered, comparisons=90)
    assert (low > 0.05).any(axis=1).mean() < 0.05


@pytest.mark.parametrize("policy", ["sp-ff", "priced"])
def test_each_condition_is_a_run_and_each_example_a_real_rejection(policy):
    run = Run("deeprmsa", policy, seed=3, overrides=["load=400"])
    runner = runner_of(run)
    for condition in (
        Condition(cut=7),
        Condition(surge=2),
        Condition(load_factor=1.2),
        Condition(upgrades=(3, 3)),
    ):
        (tally,) = runner.run([Trial("blocking", policy, 1_000, 1, 3, condition)], silent)
        replay = condition.run(run).replay()
        assert replay.log(replay.warm_up, replay.warm_up + 1_000).rejected.sum() == sum(tally.lost)
        assert replay.find(replay.warm_up) == tally.first_rejection


def test_the_command_s_examples_open_and_its_page_is_offline(ring, xrl, xrl_json, tmp_path):
    page = tmp_path / "page.html"
    options = ring, "--policy", "sp-ff", "--requests", 2_000
    found = xrl_json("assess", *options, "--out", page)["findings"]
    for finding in found:
        assert xrl_json(*shlex.split(finding["example"])[1:])["verdict"] != "accepted"
    assert found[4]["passed"] is False
    assert xrl_json(*shlex.split(found[4]["example"])[1:])["verdict"] == "declined"
    out = xrl("assess", *options)[1]
    assert all(finding["sentence"] in out for finding in found)
    assert not re.search(r'<script|<b>C|(src|href)="(?!data:)', page.read_text())


def test_a_trace_has_a_worst_hour_and_restores_what_fits(ring, tmp_path):
    # One request every ten minutes, each for one minute; and in hour 3, ten more at once.
    rows = [(600 * step, 60) for step in range(30)] + [(7_300 + step, 100) for step in range(10)]
    trace = tmp_path / "trace.csv"
    lines = (f"{arrival},{holding},A,B,10\n" for arrival, holding in sorted(rows))
    trace.write_text("arrival (s),holding (s),src,dst,bit_rate\n" + "".join(lines))
    run = Run(ring, "ksp-ff", trace=trace)
    result = assessment_json(run, assess(run, "sp-ff"), 0.01)
    assert [period["blocking"] for period in result["periods"]] == [0, 0, 2 / 16, 0, 0]
    assert "hour 3, with 12.5% of 16 requests" in result["findings"][3]["sentence"]
    # It is looked at after every third request. Then A - B holds one lightpath, which can go
    # round by C; but thrice in the burst it holds 2, 4 and 4, with room for 2, 3 and 0 of them.
    assert result["failures"][0]["restored"] == pytest.approx((7 + 2 + 3 + 0) / (7 + 2 + 4 + 4))
    assert result["failures"][0]["baseline_restored"] == 0


def test_a_function_is_assessed_too(ring):
    def first_that_fits(features, masks):
        return masks.argmax(axis=1)

    policy = FunctionPolicy("mine", Run(ring).open_scenario(), first_that_fits)
    own, baseline = assess(Run(policy=policy), "ksp-ff", 2_000).usual
    assert own == baseline
    assert assess(Run(ring, "ksp-ff"), policy, 2_000).usual == (own, baseline)


def test_it_stops_when_nobody_is_watching(ring):
    def nobody(fraction):
        raise KeyboardInterrupt

    runner = runner_of(Run(ring, "ksp-ff"))
    with pytest.raises(KeyboardInterrupt):
        runner.run([Trial("blocking", "ksp-ff", 10**11, 1, seed) for seed in range(5)], nobody)
    assert not runner.tallies


def test_a_shipped_agent_s_assessment_simulates_nothing(monkeypatch):
    monkeypatch.setattr(running.Runner, "_simulate", None)
    for scenario, policy in ("operator", "masked"), ("operator", "priced"), ("deeprmsa", "masked"):
        assert len(findings(assess(Run(scenario, policy)))) == 6
    assert not runner_of(Run("operator", "masked", overrides=["load=501"])).tallies


@pytest.mark.parametrize(
    ("option", "says"),
    [
        ("--target=5", "such as 1%"),
        ("--target=nan", "such as 1%"),
        ("--against=ksp-ff", "its own baseline"),
        ("--against=ksp_ff", "Did you mean"),
        ("--requests=0", "'requests'"),
        ("--set=load=0", "load"),
        ("--out=page.csv", ".html"),
    ],
)
def test_bad_options_are_named(ring, xrl, option, says):
    code, _, err = xrl("assess", ring, "--policy", "ksp-ff", option)
    assert code == 2
    assert says in err
