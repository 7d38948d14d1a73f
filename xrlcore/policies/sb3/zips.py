"""Agents from Stable-Baselines3: trained on our environment, or on Optical RL-Gym's.

Only a zip's JSON and its policy's weights are read. An agent that a plain multilayer
perceptron would not reproduce is refused.
"""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xrlcore.errors import InputError, quote
from xrlcore.inputs.sources import is_zip, open_zip, parsing, read_bytes, unpack
from xrlcore.policies.coding import Normalization
from xrlcore.policies.dense import Activation, Layer
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.policies.sb3 import observations
from xrlcore.policies.sb3.observations import Data, Refusal
from xrlcore.policies.sb3.torch_files import read_tensors
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario

_PLAIN = "stable_baselines3.common.policies"
_MASKED = "sb3_contrib.common.maskable.policies"
_DQN = "stable_baselines3.dqn.policies"
_TANH, _RELU = "torch.nn.modules.activation.Tanh", "torch.nn.modules.activation.ReLU"
_ACTIVATIONS: dict[str, Activation] = {_TANH: "tanh", _RELU: "relu"}
_FLATTEN = "stable_baselines3.common.torch_layers.FlattenExtractor"
# The actor's layers, in order. Before version 1.8 it began with some that the critic shared.
_ACTOR = ("mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net", "q_net.q_net")
_UNUSED = ("mlp_extractor.value_net", "value_net", "q_net_target.q_net")
_TENSOR = re.compile(r"(?P<part>.+?)(\.(?P<place>\d+))?\.(weight|bias)")
_AS_FUNCTION = (
    "Any model can be studied as a Python function of (observations, masks) that calls its "
    "predict(): name that as --policy module:function"
)


class Imported(NamedTuple):
    policy: NeuralPolicy
    notes: tuple[str, ...]  # what it was taken for, and what the zip cannot confirm


def read_agent(
    source: str | Path | Any, scenario: Scenario, name: str | None = None, sampled: bool = False
) -> Imported:
    """A zip, or a live model, as a policy for the scenario that it was trained on."""
    normalization = None
    if isinstance(source, str | Path):
        path = Path(source)
        title, name, content = path.name, name or path.stem, read_bytes(path)
    elif hasattr(source, "get_vec_normalize_env"):
        title, name = f"The {type(source).__name__} model", name or "agent"
        source.save(saved := io.BytesIO())
        content, normalization = saved.getvalue(), _normalization(source.get_vec_normalize_env())
    else:
        raise InputError(f"{quote(source)} is neither a zip nor a Stable-Baselines3 model.")
    with parsing(title, "a Stable-Baselines3 zip"):
        try:
            data, tensors = _contents(content, title)
            layers = _layers(data, tensors)
            settings = _settings(data, layers, scenario, normalization, sampled)
        except Refusal as reason:
            raise InputError(f"{title} cannot be imported: {reason}.") from None
        policy = NeuralPolicy(name, scenario, layers, settings)
    return Imported(policy, (_summary(policy), *observations.notes_on(settings, scenario)))


def _normalization(env: Any) -> Normalization | None:
    if env is None or not env.norm_obs or isinstance(env.obs_rms, dict):
        return None
    deviation = np.sqrt(env.obs_rms.var + env.epsilon)
    return Normalization(env.obs_rms.mean.tolist(), deviation.tolist(), min(env.clip_obs, 1e30))


def _contents(content: bytes, title: str) -> tuple[Data, dict[str, Array]]:
    archive = open_zip(content, title)
    members = archive.namelist()
    if "parameter_list" in members:
        raise Refusal(f"it is from the TensorFlow Stable-Baselines. {_AS_FUNCTION}")
    if not {"data", "policy.pth"} <= set(members):
        raise Refusal("it lacks 'data' or 'policy.pth'. Give the zip that model.save() writes")
    weights = unpack(archive, "policy.pth")
    if not is_zip(weights):
        raise Refusal("its weights are not in the format of torch 1.6 and later. Save it again")
    return json.loads(unpack(archive, "data")), read_tensors(open_zip(weights, title))


def _class_of(data: Data, key: str, default: str) -> str:
    """Classes appear in the JSON as their names."""
    options = data.get("policy_kwargs") or {}
    return str(options.get(key, default)).removeprefix("<class '").removesuffix("'>")


def _not_plain(reason: str) -> Refusal:
    return Refusal(f"{reason}. {_AS_FUNCTION}")


def _layers(data: Data, tensors: dict[str, Array]) -> list[Layer]:
    if (module := data["policy_class"].get("__module__")) not in (_PLAIN, _MASKED, _DQN):
        raise _not_plain(
            f"its policy is from {quote(module)}, not the MlpPolicy of PPO, MaskablePPO, A2C or DQN"
        )
    if (extractor := _class_of(data, "features_extractor_class", _FLATTEN)) != _FLATTEN:
        raise _not_plain(f"it has a custom features extractor, {quote(extractor, 100)}")
    places = {}
    for key in tensors:
        match = _TENSOR.fullmatch(key)
        if not match or match["part"] not in (*_ACTOR, *_UNUSED):
            raise _not_plain(f"it has the weights {quote(key)}: a custom extractor or network")
        if match["part"] in _ACTOR:
            places[_ACTOR.index(match["part"]), int(match["place"] or 0)] = key.rpartition(".")[0]
    prefixes = [places[place] for place in sorted(places)]
    layers = [(tensors[f"{prefix}.weight"].T, tensors[f"{prefix}.bias"]) for prefix in prefixes]
    if any(weights.ndim != 2 or biases.ndim != 1 for weights, biases in layers):
        raise _not_plain("it has a layer that is not linear")
    return layers


def _settings(
    data: Data,
    layers: list[Layer],
    scenario: Scenario,
    normalization: Normalization | None,
    sampled: bool,
) -> AgentSettings:
    module = data["policy_class"]["__module__"]
    activation = _class_of(data, "activation_fn", _RELU if module == _DQN else _TANH)
    if activation not in _ACTIVATIONS:
        raise _not_plain(f"its activation is {quote(activation, 100)}, not Tanh or ReLU")
    if not (
        data["observation_space"][":type:"].endswith(".Box'>")
        and data["action_space"][":type:"].endswith(".Discrete'>")
        and int(data["action_space"].get("start", 0)) == 0
    ):
        raise _not_plain("its observations are not a Box, or its actions are not Discrete from 0")
    if sampled and module == _DQN:
        raise Refusal("a DQN agent has no probabilities to draw from. Import it with 'argmax'")
    inputs, actions = len(layers[0][0]), len(layers[-1][1])
    coding = observations.coding_of(data, inputs, actions, scenario)
    dtype, nodes = observations.integer_type(data), len(scenario.topology.nodes)
    if not normalization and observations.saw_normalized(data, coding, inputs, nodes):
        raise Refusal(
            "it was trained behind VecNormalize, whose statistics are not in the zip. In Python, "
            "load the model with that VecNormalize as its env, and pass it to xrlcore.import_agent"
        )
    return AgentSettings(
        activation=_ACTIVATIONS[activation],
        coding=coding,
        masked=module == _MASKED,
        dtype=dtype,
        normalization=normalization,
        sampled=sampled,
        q_values=module == _DQN,
    )


def _summary(policy: NeuralPolicy) -> str:
    settings, layers = policy.settings, policy.layers
    environment = {
        "raw": "this environment",
        "scaled": "this environment with scaled inputs",
        "optical-rl-gym": "the DeepRMSAEnv of Optical RL-Gym",
    }[settings.coding]
    hidden = " × ".join(str(len(biases)) for _, biases in layers[:-1]) or "no"
    actions = len(layers[-1][1])
    text = (
        f"{'A masked' if settings.masked else 'An unmasked'} agent for {environment}: "
        f"{len(layers[0][0])} inputs, {hidden} hidden units ({settings.activation}) and "
        f"{actions} actions."
    )
    return f"{text} It has no reject action." if actions == policy.scenario.k else text
