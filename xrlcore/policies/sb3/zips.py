"""Agents from Stable-Baselines3 zips: trained on our environment, or on Optical RL-Gym's.

Only the zip's JSON and its policy's weights are read. An agent that a plain multilayer
perceptron would not reproduce is refused.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from xrlcore.errors import InputError, quote
from xrlcore.inputs.sources import is_zip, open_zip, parsing, read_bytes, unpack
from xrlcore.network.modulation import MODULATION_TABLES
from xrlcore.policies.coding import CodingName, make_coding
from xrlcore.policies.neural import Activation, Layer, NeuralPolicy
from xrlcore.policies.sb3.torch_files import read_tensors
from xrlcore.sim.records import SRC, Array
from xrlcore.sim.scenario import Scenario

_MASKED_BY_MODULE = {
    "stable_baselines3.common.policies": False,
    "sb3_contrib.common.maskable.policies": True,
}
_ACTIVATIONS: dict[str, Activation] = {
    "torch.nn.modules.activation.Tanh": "tanh",
    "torch.nn.modules.activation.ReLU": "relu",
}
_FLATTEN = "stable_baselines3.common.torch_layers.FlattenExtractor"
_HIDDEN = re.compile(r"mlp_extractor\.(shared_net|policy_net)\.(\d+)\.weight")
_EXPECTED = re.compile(r"(mlp_extractor\.(shared|policy|value)_net\.\d+|(action|value)_net)\.\w+")


class Imported(NamedTuple):
    policy: NeuralPolicy
    notes: tuple[str, ...]  # what it was taken for, and what the zip cannot confirm


class _Refusal(ValueError):
    """Why the agent cannot be reproduced."""


def read_agent(path: str | Path, scenario: Scenario, name: str | None = None) -> Imported:
    """A PPO or MaskablePPO zip as a policy for the scenario that it was trained on."""
    path = Path(path)
    with parsing(path.name, "a Stable-Baselines3 zip"):
        try:
            data, tensors = _contents(path)
            return _agent(data, tensors, scenario, name or path.stem)
        except _Refusal as reason:
            raise InputError(f"{path.name} cannot be imported: {reason}.") from None


def _contents(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    archive = open_zip(read_bytes(path), path.name)
    members = archive.namelist()
    if "parameter_list" in members:
        raise _Refusal("it is from the TensorFlow Stable-Baselines, not Stable-Baselines3")
    if not {"data", "policy.pth"} <= set(members):
        raise _Refusal("it lacks 'data' or 'policy.pth', which model.save() writes")
    weights = unpack(archive, "policy.pth")
    if not is_zip(weights):
        raise _Refusal("its weights are not in the format of torch 1.6 and later. Save it again")
    return json.loads(unpack(archive, "data")), read_tensors(open_zip(weights, path.name))


def _agent(
    data: dict[str, Any], tensors: dict[str, Array], scenario: Scenario, name: str
) -> Imported:
    masked, activation = _architecture(data)
    layers = _layers(tensors)
    inputs, actions = len(layers[0][0]), len(layers[-1][1])
    coding = _coding(data, inputs, actions, scenario)
    policy = NeuralPolicy(name, scenario, layers, activation, coding, masked)
    hidden = " × ".join(str(len(biases)) for _, biases in layers[:-1]) or "no"
    notes = [
        f"{'A masked' if masked else 'An unmasked'} agent for "
        f"{'this environment' if coding == 'raw' else 'the DeepRMSAEnv of Optical RL-Gym'}: "
        f"{inputs} inputs, {hidden} hidden units ({activation}) and {actions} actions.",
    ]
    if coding == "raw":
        notes.append("The zip records neither links nor routes: they are those of this scenario.")
    else:
        notes += _rl_gym_notes(data, actions, scenario)
    return Imported(policy, tuple(notes))


def _architecture(data: dict[str, Any]) -> tuple[bool, Activation]:
    """Whether it is masked, and its activation. Classes appear in the JSON as their names."""
    module = data["policy_class"].get("__module__")
    if module not in _MASKED_BY_MODULE:
        raise _Refusal(f"its policy is from {quote(module)}, not PPO's or MaskablePPO's MlpPolicy")
    options = data.get("policy_kwargs") or {}

    def class_of(key: str, default: str) -> str:
        return str(options.get(key, default)).removeprefix("<class '").removesuffix("'>")

    if (extractor := class_of("features_extractor_class", _FLATTEN)) != _FLATTEN:
        raise _Refusal(f"it has a custom features extractor, {quote(extractor, 100)}")
    activation = class_of("activation_fn", next(iter(_ACTIVATIONS)))
    if activation not in _ACTIVATIONS:
        raise _Refusal(f"its activation is {quote(activation, 100)}; only Tanh and ReLU are exact")
    original = data.get("_last_original_obs")
    if original and original != data.get("_last_obs"):
        raise _Refusal("it was trained behind VecNormalize, whose statistics are not in the zip")
    if not (
        data["observation_space"][":type:"].endswith(".Box'>")
        and data["action_space"][":type:"].endswith(".Discrete'>")
        and int(data["action_space"].get("start", 0)) == 0
    ):
        raise _Refusal("its observations are not a Box, or its actions are not Discrete from 0")
    return _MASKED_BY_MODULE[module], _ACTIVATIONS[activation]


def _layers(tensors: dict[str, Array]) -> list[Layer]:
    for key in tensors:
        if not _EXPECTED.fullmatch(key):
            raise _Refusal(f"it has the weights {quote(key)}: a custom extractor or network")
    # Before version 1.8 the actor began with layers that it shared with the critic.
    hidden = sorted(
        (match[1] != "shared_net", int(match[2]), key.removesuffix("weight"))
        for key in tensors
        if (match := _HIDDEN.fullmatch(key))
    )
    prefixes = [*(prefix for _, _, prefix in hidden), "action_net."]
    layers = [(tensors[f"{prefix}weight"].T, tensors[f"{prefix}bias"]) for prefix in prefixes]
    if any(weights.ndim != 2 or biases.ndim != 1 for weights, biases in layers):
        raise _Refusal("it has a layer that is not linear")
    return layers


def _coding(data: dict[str, Any], inputs: int, actions: int, scenario: Scenario) -> CodingName:
    nodes, k = len(scenario.topology.nodes), scenario.k
    ours, theirs = (make_coding(name, scenario).inputs for name in ("raw", "optical-rl-gym"))
    if inputs == theirs and actions in (k, k + 1):
        return "optical-rl-gym"
    if (inputs, actions) != (ours, k + 1):
        raise _Refusal(
            f"it has {inputs} inputs and {actions} actions. With {nodes} nodes and 'k' = {k}, an "
            f"agent of this environment has {ours} and {k + 1}, and one of Optical RL-Gym's "
            f"DeepRMSAEnv with j = 1 has {theirs} and {k} or {k + 1}"
        )
    # The observation's bounds tell the number of nodes, and show a wrapper that rescales.
    highest = float(str(data["observation_space"]["high"]).strip("[]").split()[SRC])
    if highest != nodes - 1:
        raise _Refusal(
            f"its 'src_node' runs up to {highest:g}, and this scenario's to {nodes - 1}: it was "
            "trained on another topology, or on rescaled observations"
        )
    return "raw"


def _rl_gym_notes(data: dict[str, Any], actions: int, scenario: Scenario) -> list[str]:
    notes = [
        "The zip records neither slots, routes nor reaches. It acts as it did there only if this "
        f"scenario's are the same: {scenario.slots} slots, {scenario.spectrum} spectrum and "
        f"the {'listed' if scenario.routes else 'shortest'} routes."
    ]
    if scenario.modulations == MODULATION_TABLES["default"]:
        notes.append(
            "Optical RL-Gym's examples use other reaches than this scenario. To get them, set "
            "modulations to 'optical-rl-gym'."
        )
    if actions == scenario.k:
        notes.append("It has no reject action.")
    if data["observation_space"].get("dtype") == "uint8":
        notes.append(
            "Its observations were declared uint8, so Stable-Baselines3's vectorised environments "
            "cut them to whole numbers. Here it sees them uncut, as it does in predict()."
        )
    return notes
