import json

import numpy as np
import pytest
from safetensors.numpy import save

from xrlcore.errors import InputError
from xrlcore.pipeline.execution.plan import tasks_of
from xrlcore.pipeline.methods import PRICED_SEARCH
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.train_priced import _Bench, _Search
from xrlcore.pipeline.subjects import checkpoint_file, checkpoints, make_policy
from xrlcore.pipeline.task import Subject, Work, perform
from xrlcore.policies.cost.priced import PARAMETERS, Parameter, Priced, starting_parameters
from xrlcore.sim import traffic
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.presets import load_scenario

SMALL = load_scenario("deeprmsa", slots=30, load=300)


def train(scenario, requests, seed=0, report=lambda fraction, point: None, **method):
    search = PRICED_SEARCH.model_copy(update=method)
    settings = StudySettings(search_requests=requests, priced_search=search)
    task = tasks_of(Subject("priced", seed), scenario, settings)["train"]
    return perform(Work(task, {}, report))


def final(files, scenario):
    return make_policy("priced@0", scenario, files[checkpoint_file(checkpoints(files)[-1])])


def test_it_learns_its_way_out_of_a_poor_start(monkeypatch):
    # Busy links start out cheap.
    monkeypatch.setitem(PARAMETERS, "price", Parameter((-3.0, -5.0, 0.0), 1.5))
    monkeypatch.setitem(PARAMETERS, "price_by_load", Parameter((-2.0,), 1.0))
    scenario, reports = SMALL.replace(load=70), []
    files = train(scenario, 600_000, report=lambda *given: reports.append(given))
    trained, untrained = (
        evaluate(p, 30_000) for p in (final(files, scenario), Priced("", scenario))
    )
    assert trained.interval.high < untrained.interval.low
    curve = json.loads(files["curve.json"])
    assert curve == [point for _, point in reports if point]
    assert reports[-1][0] == 1
    assert 0 < checkpoints(files)[0] < checkpoints(files)[-1] == curve[-1]["step"] == 600_000


def test_a_short_search_under_a_light_load_does_no_harm():
    light = SMALL.replace(load=35)
    trained, untrained = final(train(light, 150_000), light), Priced("", light)
    assert evaluate(trained, 50_000).blocking <= evaluate(untrained, 50_000).interval.high


def test_under_overload_the_search_also_meets_a_load_that_blocks_little(monkeypatch):
    def loads_trained_at(scenario, **method):
        loads, move_on = [], _Bench.move_on
        with monkeypatch.context() as patch:
            patch.setattr(_Bench, "move_on", lambda self: loads.append(self.load) or move_on(self))
            patch.setattr(_Search, "checked", lambda self, budget: self.average)
            train(scenario, 50_000, **method)
        return sorted(set(loads[-3:]))  # of the last three generations

    lightest, _, heaviest = loads_trained_at(SMALL)
    assert heaviest == pytest.approx(SMALL.load)
    assert 0.002 < evaluate(Priced("", SMALL.replace(load=lightest)), 20_000).blocking < 0.03
    assert loads_trained_at(SMALL, loads=1) == [SMALL.load]


def test_the_same_seed_gives_the_same_agent_from_training_traffic_only(monkeypatch):
    purposes, keys = set(), traffic._keys
    monkeypatch.setattr(traffic, "_keys", lambda *given: purposes.add(given[0]) or keys(*given))
    assert train(SMALL, 10_000) == train(SMALL, 10_000) != train(SMALL, 10_000, seed=1)
    assert purposes == {"train"}


def test_a_saved_agent_decides_alike():
    agent = Priced("priced", SMALL, starting_parameters(SMALL) | {"worth": np.array([0.5])})
    again = make_policy("priced", SMALL, agent.to_bytes())
    assert (evaluate(agent, 2_000).routes == evaluate(again, 2_000).routes).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"price_by_link": np.zeros(3)}, "not a priced agent for this 'topology'"),
        ({"worth": np.array([np.nan])}, "cannot be used"),
        ({"pair": np.array([1e9])}, "cannot be used"),
    ],
)
def test_unusable_parameters_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        make_policy("priced", SMALL, save(starting_parameters(SMALL) | change))
