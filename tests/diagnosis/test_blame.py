"""Blame, focus and remedies say only what the run shows."""

import numpy as np

from support.cases import all_cases
from support.networks import topology_of
from xrlcore.diagnosis.conduct import long_run
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.export import as_json
from xrlcore.diagnosis.findings import Findings, at_once
from xrlcore.diagnosis.text.remedies import advice
from xrlcore.diagnosis.text.verdict import verdict
from xrlcore.pipeline.runs import Run
from xrlcore.report.why import Choices
from xrlcore.report.why.page import decision_page
from xrlcore.report.why.reasons import own_reasons
from xrlcore.sim.scenario import Scenario

TRIANGLE = Scenario(
    topology=topology_of((0, 1, 100), (1, 2, 100), (0, 2, 100)),
    slots=2,
    guard_slots=0,
    bit_rates=((25, 1), (50, 1), (100, 1)),
    load=3,
    k=2,
)


def rejections(policy, count=60):
    run = Run(TRIANGLE, policy)
    numbers = np.flatnonzero(run.replay().log(0, count).rejected).tolist()
    return [Diagnosis(run, number) for number in numbers]


def test_routes_with_room_are_those_of_the_day_and_no_fault_is_made_up():
    seen = set()
    for diagnosis in rejections("ksp-ff"):
        answer = as_json(Findings(diagnosis, at_once(), full=False))
        choices = []
        for lightpath in answer["fewest_blockers"]["lightpaths"]:
            then = diagnosis.replay.moment(lightpath["request"])
            spectrum = then.before.spectrum()
            fitting = [x for x, r in enumerate(then.routes) if spectrum.fits(r, then.bit_rate)]
            assert lightpath["routes_with_room"] == fitting
            choices.append(len(fitting) > 1)
        assert not answer["blame"]["this_decision"]
        if diagnosis.nearest.choice == diagnosis.focus.route:
            assert ("no other route had room" in answer["blame"]["sentence"]) == (not any(choices))
            seen.add(any(choices))
    assert seen == {True, False}


def test_a_policy_that_would_not_use_the_room_is_said_not_to():
    unused = overruled = 0
    for diagnosis in rejections("sp-ff"):
        for remedy in (each for each in advice(diagnosis) if each.what_if):
            moment = diagnosis.run.intervene(remedy.what_if).replay().moment(remedy.what_if.at)
            assert remedy.works == moment.accepted == ("would still decline" not in remedy.text)
            assert remedy.what_if.bit_rate in (0, 25, 50)
            unused += not remedy.works
            overruled += moment.by_hand
    assert unused
    assert overruled


def test_the_verdict_names_the_link_with_the_largest_share_and_a_route_over_it():
    for obstacles in (case.obstacles for case in all_cases() if case.obstacles.shares.by_link):
        (route, link), shares = obstacles.focus, obstacles.shares.by_link
        label, detail = obstacles.network.topology.link_label, verdict(obstacles).detail
        assert shares[link] == max(shares.values())
        assert link in obstacles.checks[route].route.links
        assert f"Route {route + 1}" in detail
        if obstacles.network.directions == 1:
            assert [other for other in shares if label(other) in detail] == [link]


def test_the_long_run_of_the_only_pair_is_erlang_b(monkeypatch):
    monkeypatch.setattr(long_run, "affordable_in_one_stream", lambda policy: 20_000)
    scenario = TRIANGLE.replace(bit_rates=((50, 1),), traffic=((0, 1, 1),), load=2)
    own, rival = long_run.long_run(Run(scenario, "sp-ff"), 1, 0)
    assert own.requests == 20_000
    assert own.blocking.low < 0.4 < own.blocking.high  # 2 Erlang on 2 slots
    assert rival.blocking.low < 2 / 21 < rival.blocking.high  # and on 4, over both routes


def test_the_offline_page_of_a_policy_that_never_varies_and_what_it_lacks():
    diagnosis = Diagnosis(Run(TRIANGLE.replace(slots=64), "ksp-ff"), 0)
    page = decision_page(Findings(diagnosis, at_once(), full=False), Choices())
    assert "probability of 100%, against 100%" in page
    assert "+0.0" not in page
    assert "Add --full" in page


def test_the_surrogate_does_not_say_that_a_pick_of_a_full_route_was_reject():
    run = Run("operator", "allowed")
    number = run.replay().find(4000, lambda log: log.rejected & (log.decisions["action"] < 5))
    diagnosis = Diagnosis(run, number)
    parts = own_reasons(Findings(diagnosis, at_once()), Choices()).parts
    text = " ".join(part for part in parts if isinstance(part, str))
    assert f"picked Route {diagnosis.moment.action + 1}, which had no room" in text
    assert "agrees with the policy" not in text
