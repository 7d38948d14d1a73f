"""What training does, called in this process."""

import json
import re
from concurrent.futures import Future
from functools import partial

import numpy as np
import pytest

from support.networks import topology_of
from support.studies import InlineWorkers, files_of
from xrlcore import Heuristic, InputError, StudySettings, evaluate, load_scenario, run_study
from xrlcore.diagnosis.text.what_if import early_note
from xrlcore.pipeline.execution.plan import tasks_of
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.subjects import checkpoints, policy_of
from xrlcore.pipeline.task import Subject, Work, perform
from xrlcore.policies.variants import Variant
from xrlcore.sim.scenario import Scenario

pytest.importorskip("sb3_contrib")
RmsaVecEnv = pytest.importorskip("xrlcore.envs.vec_env").RmsaVecEnv

RING = Scenario(topology=topology_of((0, 1, 90), (1, 2, 90), (0, 2, 90)), k=2, slots=24, load=4)


def trained(variant, scenario=RING, **settings):
    """The first and the final checkpoint, and the step's files."""
    settings = StudySettings(variants=[variant], **settings)
    tasks = tasks_of(Subject(settings.variants[0], 0), scenario, settings)
    files = perform(Work(tasks["train"]))
    work = Work(tasks["score"], {"train": files})
    return policy_of(work, 0), policy_of(work), files


def verdicts(policy):
    return evaluate(policy, 5_000).summary()["verdicts"]


def test_ppo_learns_what_it_is_paid_for():
    def avoidable(policy):
        return verdicts(policy)["declined"] + verdicts(policy)["wrong_route"]

    *_, final, files = trained("penalized", steps=50_000)
    curve = json.loads(files["curve.json"])
    assert curve[0]["blocking"] > 0.3 > 2 * curve[-1]["blocking"]
    assert avoidable(final) < 0.02
    rewards = {"accepted": -1, "no_room": 1, "wrong_route": 1, "declined": 1}
    flipped = Variant(name="flipped", reward=rewards, masked=False)
    assert avoidable(trained(flipped, steps=20_000)[1]) > 0.9


def test_the_optical_rl_gym_recipe_is_the_published_one(monkeypatch):
    from stable_baselines3 import PPO

    models, learn = [], PPO.learn
    monkeypatch.setattr(PPO, "train", lambda model: None)
    monkeypatch.setattr(PPO, "learn", lambda model, *a, **k: models.append(learn(model, *a, **k)))
    _, agent, files = trained("allowed", recipe="optical-rl-gym", steps=4_000)
    (model,), usual = models, PPO("MlpPolicy", models[0].env)
    assert checkpoints(files) == [0, 2048, 4096]
    assert (model.gamma, model.lr_schedule(1), model.lr_schedule(0)) == (0.95, 1e-5, 1e-5)
    for key in ("batch_size", "n_epochs", "gae_lambda", "ent_coef", "vf_coef", "max_grad_norm"):
        assert getattr(model, key) == getattr(usual, key)
    assert [len(biases) for _, biases in agent.layers] == [128] * 5 + [3]
    assert (agent.samples, agent.settings.coding) == (True, "optical-rl-gym")
    buffer = model.rollout_buffer
    assert set(buffer.rewards.ravel()) == {0, 1}  # raw, and nothing is added at an episode's end
    assert np.flatnonzero(buffer.episode_starts[:, 0]).tolist() == [22, 72, 122]  # from step 128


def test_a_recipe_brings_its_own_budget():
    settings = StudySettings().replace(recipe="optical-rl-gym")
    assert (settings.steps, settings.quick().steps) == (300_000, 15_000)
    assert StudySettings(steps=5_000).replace(recipe="optical-rl-gym").steps == 5_000
    with pytest.raises(InputError, match="Did you mean 'tuned'"):
        StudySettings(recipe="tune")


@pytest.mark.parametrize("algorithm", ["MaskablePPO", "A2C"])
def test_an_interrupted_training_ends_as_if_it_had_not_been(algorithm, tmp_path, monkeypatch):
    class Interrupted(InlineWorkers):
        def submit(self, task, inputs, kept):
            self.states = []
            self.whole = perform(Work(task, keep=self.states.append))
            return Future()  # it never arrives

        def take_kept(self, task):
            return self.states[len(self.states) // 2]

    def stop(status):
        raise KeyboardInterrupt

    monkeypatch.setattr("xrlcore.pipeline.steps.train_ppo.KEEP_SECONDS", 0)
    settings = StudySettings(
        variants=[Variant("a", base="masked", algorithm=algorithm)], steps=8_000
    )
    run = partial(run_study, RING, tmp_path, settings, steps=["train"])
    with pytest.raises(KeyboardInterrupt):
        run(workers=(first := Interrupted()), on_status=stop)
    steps, step = [], RmsaVecEnv.step_wait
    monkeypatch.setattr(RmsaVecEnv, "step_wait", lambda env: steps.append(256) or step(env))
    assert files_of(run(workers=InlineWorkers())) == {"a-0/train": first.whole}
    assert 0 < sum(steps) < 5_000


def test_an_interrupted_search_ends_as_if_it_had_not_been():
    settings = StudySettings(variants=["priced"], search_requests=10_000)
    task, states = tasks_of(Subject("priced", 0), RING, settings)["train"], []
    whole = perform(Work(task, keep=states.append))
    later = []
    assert perform(Work(task, keep=later.append, kept=states[1])) == whole
    assert later == states[2:] != []


def test_a_large_network_starts_from_its_best_heuristic_and_beats_it():
    scenario = load_scenario("nobel-eu", slots=100, load=80)
    assert StudySettings().for_network(17).recipe.name == "per-route"
    assert StudySettings(recipe="tuned").for_network(17).recipe.name == "tuned"
    first, final, _ = trained("masked", scenario, recipe="per-route", steps=150_000)
    names = "ksp-ff", "ff-ksp", "least-spectrum"
    best = min(evaluate(Heuristic(name, scenario)).blocking for name in names)
    assert evaluate(first).blocking == best > 1.05 * evaluate(final).blocking


def test_an_untrained_checkpoint_is_called_arbitrary_only_if_it_is():
    assert "arbitrary" in early_note(Run("operator", "masked@0:0"))
    assert "copies a heuristic" in early_note(Run("carrier", "masked@0:0"))


def test_an_old_study_of_a_large_network_keeps_its_load_and_its_agents(tmp_path, inline, xrl):
    options = (
        "nobel-germany",
        "--variants",
        "allowed",
        "--steps",
        1000,
        "--requests",
        1000,
        "--out",
        tmp_path,
    )
    workers = inline()
    assert xrl("train", *options, "--recipe", "tuned", "--set", "load=300")[0] == 0
    workers.ran.clear()
    code, out, _ = xrl("train", *options)
    assert (code, workers.ran) == (0, [])
    assert re.match(r"A heuristic does better here: .* than allowed", out)
