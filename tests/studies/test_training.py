"""What training does, called in this process."""

import json

import numpy as np
import pytest

from support.networks import topology_of
from xrlcore import InputError, StudySettings, evaluate
from xrlcore.pipeline.execution.plan import tasks_of
from xrlcore.pipeline.subjects import checkpoints, policy_of
from xrlcore.pipeline.task import Subject, Work, perform
from xrlcore.policies.variants import Variant
from xrlcore.sim.scenario import Scenario

pytest.importorskip("sb3_contrib")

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
