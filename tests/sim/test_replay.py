import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from xrlcore.errors import InputError
from xrlcore.pipeline.runs import Run
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.replay import Replay, next_disagreement
from xrlcore.sim.simulator import Simulator

RUN = Run("operator", "random", seed=5)


def with_events(*texts):
    return replace(RUN, interventions=tuple(map(Intervention.parse, texts)))


def test_any_order_and_any_thread_give_the_straight_run():
    policy = RUN.open_policy()
    straight = Simulator.for_policy(policy).run(policy, RUN.traffic().take(40_000), True).select(0)
    replay = Replay(policy, RUN.traffic())
    numbers = [39_999, 0, 511, 512, *np.random.default_rng(0).integers(40_000, size=30).tolist()]
    with ThreadPoolExecutor(4) as pool:
        for moment in pool.map(replay.moment, numbers):
            np.testing.assert_array_equal(moment.features, straight.features[moment.number])
            assert moment.slot == straight.decisions["slot"][moment.number]
            assert moment.blocked == straight.rejected[replay.warm_up : moment.number + 1].sum()
    np.testing.assert_array_equal(replay.log(500, 1600).decisions, straight.decisions[500:1600])
    assert replay.find(3000) == 3000 + straight.rejected[3000:].argmax()


def test_a_cut_drops_its_lightpaths_and_a_repair_frees_the_link():
    replay = with_events("cut:2000:9:10", "repair:2600:Atlanta:Pittsburgh").replay()
    link = RUN.open_scenario().topology.link("9", "10")
    intact = RUN.replay().moment(2000).before
    crossing = [
        lightpath["request"]
        for lightpath in intact.lightpaths()
        if link in intact.network.route(lightpath["route"]).links
    ]
    assert crossing
    assert sorted(replay.moment(2000).dropped["request"]) == sorted(crossing)
    assert not replay.moment(2599).after.spectrum().free.any(axis=0)[link].any()
    assert replay.moment(2600).before.spectrum().free.any(axis=0)[link].all()
    np.testing.assert_array_equal(replay.moment(1999).features, RUN.replay().moment(1999).features)


def test_an_injected_request_moves_later_ones_up():
    replay = with_events("inject:1024:Seattle:14:400").replay()
    moment = replay.moment(1024)
    assert (moment.src, moment.dst, moment.bit_rate) == (0, 13, 400)
    np.testing.assert_array_equal(
        replay.log(1025, 1600).requests, RUN.replay().log(1024, 1599).requests
    )


def test_an_earlier_intervention_keeps_the_later_ones_with_their_requests():
    run = with_events("cut:60:8:9", "change:60:1:2:77", "release:80:70", "release:90:50")
    injected = run.intervene(Intervention.parse("inject:60:3:4:400"))
    spelt = [
        "cut:60:8:9",
        "change:61:1:2:77",
        "release:81:71",
        "release:91:50",
        "inject:60:3:4:400",
    ]
    assert [str(event) for event in injected.interventions] == spelt
    assert [injected.replay().moment(number).bit_rate for number in (60, 61)] == [400, 77]
    assert injected.undo() == run


def test_only_a_release_is_tied_to_its_policy_and_traffic():
    run = with_events("cut:60:8:9", "release:80:70")
    for other in (run.vary(policy="sp-ff"), run.vary(seed=6), run.at_load(700)):
        assert other.interventions == run.interventions[:1]
    assert run.vary(seed=run.seed) == run.at_load(500) == run


def test_shared_snapshots_do_not_change_an_intervened_run():
    RUN.replay().moment(6000)
    run = with_events(
        "release:1536:1500", "change:1536:1:2:50", "cut:2048:8:9", "inject:2048:3:4:75"
    )
    fresh = Replay(run.open_policy(), run.traffic(), run.interventions)
    for number in (6000, 2048, 1536, 1535):
        shared, own = run.replay().moment(number), fresh.moment(number)
        np.testing.assert_array_equal(shared.after.state.free, own.after.state.free)


def test_next_disagreement_is_the_first():
    one, other = (replace(RUN, policy=name).replay() for name in ("ksp-ff", "sp-ff"))
    number = next_disagreement(one, other, 0, 10_000)
    assert number == np.argmax(
        one.log(0, 5000).decisions["route"] != other.log(0, 5000).decisions["route"]
    )
    assert next_disagreement(one, one, 0, 2000) is None


@pytest.mark.parametrize("text", ["inject:3:a%3Ab:Zürich:12.5", "release:9:4", "cut:0:1:2"])
def test_interventions_spell_themselves(text):
    assert str(Intervention.parse(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("snip:1:1:2", "snip"),
        ("cut:-1:1:2", "cut:REQUEST"),
        ("cut:5:1:14", "No link"),
        ("inject:5:1:1:100", "two different nodes"),
        ("inject:5:1:2:nan", "bit rate"),
        ("change:5:1:2:1e30", "bit rate"),
        ("change:5:1:Paris:100", "Paris"),
        ("release:99999999999:1", "no request"),
    ],
)
def test_bad_interventions_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        with_events(text).replay()


@pytest.mark.parametrize("text", ["inject:1:2:2:50", "change:1:1:2:nan", "inject:1:1:2:-5"])
def test_an_impossible_request_is_quoted_as_it_was_written(text):
    with pytest.raises(InputError, match=f"'{text}'"):
        with_events(text).replay()


def test_an_interrupt_stops_every_thread_of_an_evaluation():
    seen = []

    def progress(done):
        seen.append(done)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(RUN.open_policy(), 100_000_000, threads=2, progress=progress)
    assert max(seen) < 0.25
