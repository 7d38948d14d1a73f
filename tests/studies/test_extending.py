"""Policies, variants and steps from outside the package, and objects in place of names."""

import html

import numpy as np
import pytest
from pydantic import BaseModel

import xrlcore as xrl
from support.studies import InlineWorkers
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps import table
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Output
from xrlcore.policies import registry
from xrlcore.report.study.page import study_page


class LastFit(xrl.Policy):
    def probabilities(self, features, masks):
        weights = masks * np.append(np.arange(self.network.k) + 1, 0.5)
        return np.eye(self.network.k + 1)[weights.argmax(axis=1)]


class Routes(BaseModel):
    count: int


def count_routes(work):
    return Output(Routes(count=policy_of(work).network.k))


@pytest.fixture
def registries():
    """Whatever a test registers is forgotten afterwards."""
    tables = registry.HEURISTICS, registry.AGENTS, registry.VARIANTS
    before, steps = [dict(one) for one in tables], [*table.STEPS]
    yield
    for now, then in zip(tables, before, strict=True):
        now.clear()
        now.update(then)
    table.STEPS[:] = steps


def test_a_policy_a_variant_and_a_step_from_outside_reach_the_report(tiny, copy, registries):
    xrl.register_policy(xrl.PolicyKind("last-fit", "heuristic: the last that fits", LastFit))
    reward = {"accepted": 1, "no_room": -3, "wrong_route": -3, "declined": -3}
    xrl.register_variant(xrl.Variant(name="stern", reward=reward, masked=True))
    xrl.register_step(
        xrl.Step(
            "route_count",
            "How many routes each policy may take.",
            count_routes,
            Routes,
            columns=lambda routes: {"Routes": f"{routes.count} routes in all"},
        )
    )
    settings = tiny.settings.replace(variants=("masked", "stern"))
    steps = ["train", "score", "route_count"]
    study = xrl.run_study("mine", copy, settings, steps=steps, workers=InlineWorkers())

    report = html.unescape(study_page(Measurements(study)))
    assert "heuristic: the last that fits" in report
    assert "a rejection earns −3" in report
    assert "stern earns" in report
    assert "How many routes each policy may take." in report
    assert report.count("2 routes in all") >= len(registry.HEURISTICS)

    del registry.AGENTS["stern"], registry.VARIANTS["stern"]  # the study has its definition
    assert xrl.Run("mine", "stern").open_policy().uses_mask


@pytest.mark.parametrize("name", ["masked", "ksp-ff", "Bad Name"])
def test_a_registered_name_is_new_and_plain(name):
    with pytest.raises(xrl.InputError, match=name):
        xrl.register_policy(xrl.PolicyKind(name, "", LastFit))


def test_a_scenario_serves_as_its_name_does():
    scenario = xrl.load_scenario("operator", load=600)
    by_name, by_object = xrl.Run("operator", overrides=["load=600"]), xrl.Run(scenario)
    number = by_name.replay().find(4000)
    assert by_object.replay().find(4000) == number
    assert xrl.Diagnosis(by_object, number).verdict == xrl.Diagnosis(by_name, number).verdict
    assert by_object.at_load(700).open_scenario().load == 700
    assert by_object.command("why") == ""


def test_a_policy_of_one_s_own_class_can_be_questioned_and_studied(tiny, copy):
    policy = LastFit("last", tiny.scenario)
    run = xrl.Run(policy=policy)
    moment = run.replay().moment(0)
    assert moment.action == tiny.scenario.k - 1
    assert xrl.Diagnosis(run, 0).verdict
    assert run.at_load(10).open_policy().scenario.load == 10
    with pytest.raises(xrl.InputError, match="another scenario"):
        xrl.Run("operator", policy).open_policy()

    study = xrl.run_study("mine", copy, policies=[policy], steps=["score", "collect"])
    blocking = {row["policy"]: row["blocking"] for row in xrl.study_results(study)["blocking"]}
    assert blocking["last"] == pytest.approx(xrl.evaluate(policy, 1000, seed=1000).blocking)
    assert "last" in [subject.name for subject in study.subjects("collect")]
