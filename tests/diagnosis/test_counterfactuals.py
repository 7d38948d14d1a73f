"""Forks, link rankings, second opinions and hot spots, where the answer is known."""

import numpy as np
import pytest

from support.networks import erlang_b
from xrlcore.diagnosis import hotspots
from xrlcore.diagnosis.conduct.opinions import from_the_start, in_this_state
from xrlcore.diagnosis.decisions import decision_table, search
from xrlcore.diagnosis.forks import fork, has_choice
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.text.forks import fork_sentence
from xrlcore.diagnosis.text.verdict import verdict
from xrlcore.network.topology import Link, Node, Topology
from xrlcore.pipeline.runs import Run
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.replay import Replay
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import PoissonTraffic, TraceTraffic


def small(pairs, **settings):
    """Three nodes, and requests of one slot each."""
    nodes = [Node(id=name, label=name) for name in "ABC"]
    topology = Topology(name="t", nodes=nodes, links=[Link(a=a, b=b, km=100) for a, b in pairs])
    return Scenario(topology=topology, guard_slots=0, bit_rates=((50, 1),), **settings)


def replay_of(scenario, function=None):
    policy = FunctionPolicy("f", scenario, function) if function else Heuristic("ksp-ff", scenario)
    return Replay(policy, PoissonTraffic(scenario))


def test_on_one_link_accepting_costs_what_howards_equations_say():
    # A call admitted with n in service displaces B(C) / B(n) later ones (Krishnan and Ott).
    replay = replay_of(small([(0, 1)], slots=2, load=2))
    moment = replay.moment(0)
    result = fork(replay, moment, futures=3000)
    (reject,) = result.others
    assert (result.taken, reject.action) == (0, 5)
    assert reject.extra.low < 1 - erlang_b(2, 2) < reject.extra.high
    assert fork_sentence(moment, result).startswith("Yes")
    assert result == fork(replay, moment, futures=3000)


def test_with_room_to_spare_routes_cannot_be_told_apart_and_declining_costs_one():
    scenario = small([(0, 1), (1, 2), (0, 2)], slots=64, load=2)
    replay = replay_of(scenario)
    result = fork(replay, replay.moment(5), futures=40)
    assert [(b.action, b.extra.mean) for b in result.others] == [(1, 0), (5, 1)]
    assert "cannot be told from zero" in fork_sentence(replay.moment(5), result)

    replay = replay_of(scenario, lambda features, masks: np.full(len(masks), 5))
    moment = replay.moment(5)
    assert "declined" in verdict(Obstacles(moment)).headline
    assert fork_sentence(moment, fork(replay, moment, futures=8)).startswith("No: Route 1 would")


def test_the_futures_of_a_trace_come_from_the_trace():
    quiet = small([(0, 1)], slots=2, load=0.001)
    requests = PoissonTraffic(quiet.replace(load=20)).take(300)[0]
    replay = Replay(Heuristic("ksp-ff", quiet), TraceTraffic(quiet, requests))
    result = fork(replay, replay.moment(0), futures=64)
    assert result.lost / result.horizon == pytest.approx(erlang_b(20, 2), abs=0.06)
    assert not has_choice(replay.moment(replay.find(0)))


def test_the_only_busy_link_ranks_first_by_its_erlang_b_blocking():
    replay = replay_of(small([(0, 1), (1, 2)], slots=4, load=3, traffic=((1, 2, 1),)))
    ranking = hotspots.rank_links(replay, requests=40_000)
    busy, idle = ranking.links
    assert (busy.link, busy.blocking, idle.fall) == (1, 0, (0, 0, 0))
    assert busy.fall.low < erlang_b(3, 4) < busy.fall.high


def test_picking_a_route_that_the_pair_lacks():
    replay = replay_of(small([(0, 1)], load=1), lambda features, masks: np.full(len(masks), 3))
    detail = verdict(Obstacles(replay.moment(2))).detail
    assert "has only 1 route; Route 1 had a gap of 320" in detail
    assert set(decision_table(replay, 0, 10)["cause"]) == {"no_route"}


def test_second_opinions():
    run = Run("operator", "sp-ff")
    number = run.replay().find(4000, lambda log: log.rejected & (log.features[:, 8] >= 0))
    moment = run.replay().moment(number)
    assert in_this_state(run, moment, "sp-ff").verdict == moment.verdict == "declined"
    assert in_this_state(run, moment, "ksp-ff")[1:4] == (
        "accepted",
        moment.routes[1],
        moment.features[8],
    )
    assert "no-such" in in_this_state(run, moment, "no-such").problem
    own = Run("operator", "ksp-ff").replay().moment(number)
    opinion = from_the_start(run, number, "ksp-ff")
    assert (opinion.verdict, opinion.slot) == (own.verdict, own.slot)


def test_hot_spots_account_for_every_rejection():
    replay = Run("operator", "ksp-ff").replay()
    table = decision_table(replay, 4000, 2000)
    rejected = int(replay.log(4000, 6000).rejected.sum())
    assert rejected == len(search(table, verdicts=["no_room"])) > 0
    assert hotspots.by_link(table)["rejected"].sum() == rejected
