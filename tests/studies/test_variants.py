"""A user's variants, from a file and from Python."""

import json
import sys

import numpy as np
import pytest

from support.pages import text_of
from support.studies import InlineWorkers, grid_search
from xrlcore import InputError, Run, Study, StudySettings, Variant, define, load_scenario, run_study
from xrlcore.envs.gym_env import RmsaEnv
from xrlcore.pipeline import runs
from xrlcore.policies import own_code

SCENARIO = load_scenario("deeprmsa", slots=24, load=40, k=2)
MODULE = """
def extra(batch):
    return {"busiest link": (batch.crosses * batch.use[:, None]).max(2), "load": batch.use.mean(1)}

def reward(batch):
    return batch.accepted * batch.bit_rate
"""
FILE = """
[wary]
base = "masked"
features = "wary_code:extra"
hyperparameters = { gamma = 0.9, policy_kwargs = { net_arch = [8] } }

[paid]
base = "allowed"
algorithm = "A2C"
reward = "wary_code:reward"
actions = "sampled"
"""


def forget_the_code():
    own_code.NAMED.clear()
    own_code.DEFINED_IN.clear()
    runs._policy.cache_clear()
    runs._replays.clear()
    sys.modules.pop("wary_code", None)


def test_a_defined_variant_is_a_full_member_and_its_code_runs_only_when_named(
    tmp_path, monkeypatch, home, inline, xrl, xrl_json, page
):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "wary_code.py").write_text(MODULE)
    (tmp_path / "mine.toml").write_text(FILE)
    settings = StudySettings(
        variants=list(define("mine.toml").values()),
        **{"steps": 2_000, "rows": 1_000, "explained_rows": 10, "requests": 1_000},
        grid_search=grid_search(lightgbm={"rounds": [2]}),
        rule_counts=(4,),
    )
    study = run_study(SCENARIO, home / "ours", settings, workers=InlineWorkers())
    wary, paid = study.policy("wary"), study.policy("paid")
    assert (len(wary.layers[0][1]), wary.samples, paid.samples) == (8, False, True)
    assert study.columns.extra == ("busiest link_0", "busiest link_1", "load")

    forget_the_code()
    assert xrl("report", "ours", "--out", "report.html")[0] == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in ("Route 2: busiest link", "no plot by link", "actions of paid are drawn"):
        assert words in report
    assert "--define" in text_of(page("live", scenario="ours", policy="wary"))
    code, _, message = xrl("simulate", "ours", "--policy", "wary")
    assert (code, "--define" in message) == (2, True)
    xrl_json("simulate", "ours", "--policy", "paid", "--requests", 100)
    workers = inline()
    xrl_json("run", "ours", "--out", "ours")
    assert (workers.ran, "wary_code" in sys.modules) == ([], False)

    found = xrl_json("why", "ours", "--define", "mine.toml", "--policy", "wary", "--request", 300)
    free = Run("ours", "wary").replay().moment(300).before.spectrum().free.any(axis=0)
    assert found["features"]["load"] == pytest.approx(1 - free.mean())
    assert "--define mine.toml" in found["command"]
    for name in ("live", "explain"):
        assert not page(name, scenario="ours", policy="wary").error

    forget_the_code()
    (tmp_path / "wary_code.py").write_text(MODULE.replace("max(2)", "sum(2)"))
    message = xrl("simulate", "ours", "--define", "mine.toml", "--policy", "wary")[2]
    assert "'wary_code:extra' no longer answers" in message
    xrl_json("train", "ours", "--define", "mine.toml", "--out", "ours")
    assert workers.ran == ["wary-0/train", "wary-0/score"]

    # A manifest cannot ask for an import either.
    forget_the_code()
    content = json.loads((study.folder / "manifest.json").read_text())
    content["settings"]["definitions"]["wary"]["features"] = "wary_code:extra"
    (study.folder / "manifest.json").write_text(json.dumps(content | {"steps": {}}))
    with pytest.raises(InputError, match="has no digest"):
        Study(study.folder)
    assert "wary_code" not in sys.modules


def test_a_reward_sees_the_decision_and_the_spectrum_before_it():
    def slots_left(batch):
        assert not any("hold" in name or "arrival" in name for name in dir(batch))
        return np.where(batch.verdict == "accepted", batch.free.sum(axis=(1, 2)) - batch.width, -7)

    env = RmsaEnv(Variant("mine", base="masked", reward=slots_left), SCENARIO)
    observation, _ = env.reset(seed=0)
    for action in [0, 2] * 10:
        fits = action == 0 and env.action_masks()[0]
        expected = env.spectrum.sum() - observation[4] if fits else -7
        observation, reward, *_ = env.step(action)
        assert reward == expected


def writes(batch):
    batch.features[:] = 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"features": writes}, r"test_variants:writes' failed.*read-only.*line \d+"),
        ({"features": lambda batch: batch.use}, "<lambda>' must return a dict"),
        ({"features": lambda batch: {"a": batch.use}}, r"'a' of .* shape \(17, 44\)"),
        ({"features": lambda batch: {"a": batch.src * np.nan}}, "not always a finite number"),
        ({"features": lambda batch: {"seed": batch.src}}, "cannot name a feature 'seed'"),
        ({"features": lambda batch: {"a": batch.src - batch.src.mean()}}, "its own stream only"),
        ({"reward": lambda batch: 1}, r"reward function .* shape \(\)"),
        ({"reward": "no_such_module:f"}, "Cannot import the function 'no_such_module:f'"),
        ({"reward": {"wrong-route": -5}}, "Did you mean 'wrong_route'"),
        ({"hyperparameters": {"gama": 0.9}}, "Did you mean 'gamma'"),
        ({"hyperparameters": {"gamma": 2}}, "Bad value 2 for 'hyperparameters.gamma'"),
        ({"algorithm": "A2C", "hyperparameters": {"n_epochs": 2}}, "A2C has no .*'n_epochs'"),
        ({"algorithm": "DQN"}, "'MaskablePPO', 'PPO' or 'A2C'"),
        ({"base": "maskd"}, "Did you mean 'masked'"),
        ({"feature": "a:b"}, "Did you mean 'features'"),
    ],
)
def test_a_fault_in_a_variant_is_named(fields, cause):
    with pytest.raises(InputError, match=cause):
        RmsaEnv(Variant("mine", **{"base": "masked"} | fields), SCENARIO)
