import io
import json
import pickle
import random
import sys
import zipfile
from contextlib import suppress
from itertools import cycle

import gymnasium
import numpy as np
import pytest

from support.studies import InlineWorkers
from xrlcore import StudySettings, import_agent, run_study
from xrlcore.envs.gym_env import RmsaEnv
from xrlcore.errors import InputError
from xrlcore.limits import MAX_FILE_BYTES
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.seeds import contrasts
from xrlcore.pipeline.own_data.preview import preview
from xrlcore.pipeline.steps.score import score_of
from xrlcore.pipeline.steps.table import SCORE
from xrlcore.policies.coding import encode_rows, make_coding
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import NeuralPolicy
from xrlcore.policies.sb3.zips import read_agent
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

torch = pytest.importorskip("torch")
PPO = pytest.importorskip("stable_baselines3").PPO
DQN = pytest.importorskip("stable_baselines3").DQN
vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
MaskablePPO = pytest.importorskip("sb3_contrib").MaskablePPO

COLUMNS = FeatureTable(5)
SCENARIO = load_scenario("paper", slots=40, load=300, modulations="optical-rl-gym")


@pytest.fixture(scope="module")
def rows():
    policy = Heuristic("ksp-ff", SCENARIO)
    requests = PoissonTraffic(SCENARIO).take(1500)
    return Simulator.for_policy(policy).run(policy, requests, features=True).features[0]


class Spaces(gymnasium.Env):
    def __init__(self, inputs, actions, dtype=np.float32):
        self.observation_space = gymnasium.spaces.Box(0, 1, (inputs,), dtype)
        self.action_space = gymnasium.spaces.Discrete(actions)


class AsInOpticalRlGym(Spaces):
    """Shows the rows in turn, as floats, whatever type it declares."""

    def __init__(self, rows, dtype):
        super().__init__(54, 5, dtype)
        self.rows = cycle(rows)

    def reset(self, **_):
        return np.array(rl_gym_inputs(next(self.rows).astype(float))), {}

    def step(self, action):
        return self.reset()[0], float(action == 1), False, False, {}


def trained(env, algorithm=PPO):
    briefly = {"learning_starts": 0} if algorithm is DQN else {"n_steps": 16, "batch_size": 16}
    return algorithm("MlpPolicy", env, seed=0, **briefly).learn(16)


def assert_acts_alike(policy, rows, expected):
    assert len(set(expected)) > 1
    assert np.array_equal(policy.actions(rows, COLUMNS.masks(rows)), expected)


def saved(folder, algorithm=PPO, env=None, **options):
    model = algorithm(
        "MlpPolicy", env or RmsaEnv("masked", SCENARIO), seed=0, policy_kwargs=options
    )
    with torch.no_grad():
        for parameter in model.policy.parameters():  # so that biases matter, and choices vary
            parameter.add_(0.1 * torch.randn_like(parameter))
    model.save(folder / "agent.zip")
    return model, folder / "agent.zip"


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    target = io.BytesIO()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return target.getvalue()


def rl_gym_inputs(row, nodes=14, slots=40):
    inputs = [row[0] / 100, *np.eye(nodes)[int(min(row[1:3]))], *np.eye(nodes)[int(max(row[1:3]))]]
    for start, needed, block, free, mean in row[3:].reshape(-1, 5):
        inputs += [(2 * start - slots) / slots, (block - 8) / 8] if start >= 0 else [-1, -1]
        inputs += [(needed - 5.5) / 3.5, (2 * free - slots) / slots, (mean - 4) / 4 if free else -1]
    return inputs


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (PPO, {}),
        (PPO, {"net_arch": []}),
        (MaskablePPO, {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [16] * 7, "vf": [4]}}),
    ],
)
def test_an_imported_agent_acts_as_in_sb3(tmp_path, rows, algorithm, options):
    model, path = saved(tmp_path, algorithm, **options)
    masks = COLUMNS.masks(rows)
    given = {"action_masks": masks} if algorithm is MaskablePPO else {}
    expected = model.predict(rows, deterministic=True, **given)[0]
    assert len(set(expected)) > 1
    assert np.array_equal(read_agent(path, SCENARIO).policy.actions(rows, masks), expected)


@pytest.mark.parametrize(("actions", "shared"), [(5, False), (6, True)])
def test_an_agent_from_optical_rl_gym(tmp_path, rows, actions, shared):
    model, path = saved(tmp_path, env=Spaces(54, actions), net_arch=[32] * 3)
    if shared:  # as versions before 1.8 laid out the first layers
        old, file = model.policy.state_dict(), io.BytesIO()
        for layer, place in (("0", "shared_net.0"), ("2", "shared_net.2"), ("4", "policy_net.0")):
            for kind in ("weight", "bias"):
                tensor = old.pop(f"mlp_extractor.policy_net.{layer}.{kind}")
                old[f"mlp_extractor.{place}.{kind}"] = tensor
        torch.save(old, file)
        path.write_bytes(rewrite(path, "policy.pth", lambda _: file.getvalue()))
    expected = model.predict(np.array([rl_gym_inputs(row) for row in rows]), deterministic=True)[0]
    assert_acts_alike(read_agent(path, SCENARIO).policy, rows, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_an_agent_sees_the_whole_numbers_that_it_trained_on(tmp_path, rows, dtype):
    trained(AsInOpticalRlGym(rows, dtype)).save(tmp_path / "agent.zip")
    model, env = (
        PPO.load(tmp_path / "agent.zip"),
        vec_env.DummyVecEnv([lambda: AsInOpticalRlGym(rows, dtype)]),
    )
    seen = np.concatenate([env.reset() for _ in rows])  # as SB3 itself hands them over
    assert seen.min() < 0 or seen.max() == 255
    policy, notes = read_agent(tmp_path / "agent.zip", SCENARIO)
    policy = NeuralPolicy.from_bytes(policy.to_bytes(), "saved", SCENARIO)
    assert_acts_alike(policy, rows, model.predict(seen, deterministic=True)[0])
    assert any(np.dtype(dtype).name in note for note in notes)


@pytest.mark.parametrize("coding", ["raw", "scaled"])
def test_a_zip_is_accepted_if_only_rewards_were_normalised(tmp_path, rows, coding):
    from xrlcore.envs.vec_env import RmsaVecEnv

    env = RmsaVecEnv("allowed", SCENARIO, 2, coding=coding)
    model = trained(vec_env.VecNormalize(env, norm_obs=False))
    model.save(tmp_path / "agent.zip")
    seen = encode_rows(make_coding(coding, SCENARIO), rows)
    policy = read_agent(tmp_path / "agent.zip", SCENARIO).policy
    assert_acts_alike(policy, rows, model.predict(seen, deterministic=True)[0])


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_live_model_brings_its_normalisation(tmp_path, rows, algorithm):
    env = vec_env.DummyVecEnv([lambda: RmsaEnv("allowed", SCENARIO)])
    env = vec_env.VecNormalize(env, clip_obs=2)
    model = trained(env, algorithm)
    policy = NeuralPolicy.from_bytes(read_agent(model, SCENARIO).policy.to_bytes(), "a", SCENARIO)
    assert_acts_alike(policy, rows, model.predict(env.normalize_obs(rows), deterministic=True)[0])
    model.save(tmp_path / "agent.zip")
    with pytest.raises(InputError, match=r"VecNormalize.*xrlcore\.import_agent"):
        read_agent(tmp_path / "agent.zip", SCENARIO)


def test_an_import_says_that_sndlib_lengths_differ(tmp_path):
    scenario = load_scenario("polska", load=100)
    notes = read_agent(saved(tmp_path, env=Spaces(50, 5))[1], scenario).notes
    assert "swaps longitude and latitude" in notes[-1]
    notes = read_agent(saved(tmp_path, env=Spaces(54, 5))[1], SCENARIO).notes
    assert not any("longitude" in note for note in notes)


def test_what_cannot_be_reproduced_is_refused(tmp_path):
    from stable_baselines3.common.torch_layers import FlattenExtractor

    class Halving(FlattenExtractor):
        def forward(self, observations):
            return observations / 2

    for cause, options in {
        "custom features extractor": {"features_extractor_class": Halving},
        "ELU.*module:function": {"activation_fn": torch.nn.ELU},
        "64 inputs and 10 actions": {"env": Spaces(64, 10)},
        "another topology": {"env": RmsaEnv("masked", "deeprmsa-cost239")},
    }.items():
        with pytest.raises(InputError, match=cause):
            read_agent(saved(tmp_path, **options)[1], SCENARIO)


def test_nothing_in_a_zip_is_run(tmp_path, save):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    def in_weights(weights):
        return rewrite(io.BytesIO(weights), "archive/data.pkl", lambda _: pickle.dumps(Marker(), 2))

    path = saved(tmp_path)[1]
    with pytest.raises(InputError, match="not only 32-bit tensors"):
        read_agent(save(rewrite(path, "policy.pth", in_weights), "a.zip"), SCENARIO)
    assert not (tmp_path / "ran").exists()


def test_damaged_zips(tmp_path, save):
    path, draw = saved(tmp_path, net_arch=[2])[1], random.Random(0)
    for member, content, cause in [
        ("policy.pth", bytes(MAX_FILE_BYTES), "unpacks to"),
        ("data", b"[" * 100_000, "nested too deeply"),
        ("data", json.dumps({}).encode(), "'policy_class' is missing"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_agent(save(rewrite(path, member, lambda _, c=content: c), "a.zip"), SCENARIO)

    def flip(index):
        at = draw.randrange(len(index))
        return index[:at] + bytes([draw.randrange(256)]) + index[at + 1 :]

    for _ in range(100):
        data = rewrite(
            path, "policy.pth", lambda w: rewrite(io.BytesIO(w), "archive/data.pkl", flip)
        )
        with suppress(InputError):
            read_agent(save(data, "a.zip"), SCENARIO)


def test_a_preview_saves_its_agent(tmp_path, monkeypatch, rows):
    monkeypatch.setenv("XRL_HOME", str(tmp_path))
    model, path = saved(tmp_path)
    keys = {"slots": 40, "load": 50, "max_km": 2000}
    found = preview(SCENARIO.topology, {**keys, "agent": path.rename(tmp_path / "Masked.zip")})
    assert any("no route within reach" in note for note in found.notes)
    run = found.save("germany50")
    assert (run.scenario, run.policy) == ("my-germany50", "masked-imported")
    actions = run.open_policy().actions(rows, COLUMNS.masks(rows))
    assert np.array_equal(actions, model.predict(rows, deterministic=True)[0])


def test_the_command_keeps_the_agent_in_a_study(tmp_path, xrl, xrl_json, monkeypatch):
    path, study = saved(tmp_path, MaskablePPO)[1], tmp_path / "study"
    modules = b"sb3_contrib.common.maskable", b"stable_baselines3.common"
    other = rewrite(path, "data", lambda data: data.replace(*modules))
    monkeypatch.setitem(sys.modules, "torch", None)  # importing needs no extra
    assert xrl_json("import-agent", path, "paper", "--out", study)["policy"] == "agent"
    result = xrl_json("simulate", study, "--policy", "agent", "--requests", 2000)
    assert result["verdicts"]["wrong_route"] == 0

    path.write_bytes(other)
    for arguments, cause in [
        ((study,), "already has another agent"),
        ((study, "--name", "../up"), "Bad name"),
        ((study, "--name", "ksp-ff"), "Bad name"),
        (("paper", "--set", "slots=9", "--name", "b"), "another network"),
    ]:
        code, _, message = xrl("import-agent", path, *arguments, "--out", study)
        assert (code, cause in message) == (2, True)


def test_several_imports_are_the_seeds_of_one_variant(tmp_path, xrl_json):
    models, folder = (
        [PPO("MlpPolicy", RmsaEnv("masked", SCENARIO), seed=n) for n in range(4)],
        tmp_path / "study",
    )
    for seed in (0, 1):
        import_agent(models[seed], SCENARIO, folder, "live", seed=seed)
        models[2 + seed].save(tmp_path / f"{seed}.zip")
    found = xrl_json(
        "import-agent",
        tmp_path / "0.zip",
        tmp_path / "1.zip",
        folder,
        "--out",
        folder,
        "--name",
        "zips",
    )
    assert found["policies"] == ["zips", "zips@1"]
    settings = StudySettings(variants=(), policies=("live", "zips"), requests=1_000)
    study = run_study(SCENARIO, folder, settings, steps=["score"], workers=InlineWorkers())
    measured = Measurements(study)
    scores = {one.policy_name: score for one, score in measured.of(SCORE).items()}
    assert scores["zips@1"] == score_of(read_agent(models[3], SCENARIO).policy, 1_000)
    assert scores["zips@1"] != scores["zips"]
    assert len(contrasts(measured, "action", "lightgbm")["blocking"].pairs) == 4
