"""A trained policy network as plain arrays, evaluated without torch."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from xrlcore.errors import InputError
from xrlcore.jit import inline, kernel
from xrlcore.policies.coding import Coding, CodingName, encode, make_coding
from xrlcore.sim.kernels import Decide
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import (
    DST,
    FIRST_FIT,
    INIT_INDEX,
    REQUEST_FEATURES,
    ROUTE_FEATURES,
    SRC,
    Array,
    Fabric,
    Offer,
)
from xrlcore.sim.scenario import Scenario

Activation = Literal["relu", "tanh"]
Layer = tuple[Array, Array]
"""Weights as (inputs, outputs), and biases."""


class _Net(NamedTuple):
    coding: Coding
    sizes: NDArray[np.int64]  # the inputs, then each layer's outputs
    weights: NDArray[np.float32]  # for each layer, its biases and then its rows
    tanh: bool
    masked: bool
    units: NDArray[np.float32]  # scratch: two rows that layers read and write in turn


@inline
def _forward(net: _Net, features: Array) -> tuple[int, int]:
    """Returns the row of `net.units` that holds the logits, and their number."""
    # Sums run in one fixed order, so a row's result does not depend on its batch or machine.
    values = net.units[0]
    encode(net.coding, features, values)
    offset, last = 0, len(net.sizes) - 1
    for layer in range(1, last + 1):
        size, outputs = net.sizes[layer], net.units[layer & 1]
        biases = net.weights[offset:]
        for unit in range(size):
            outputs[unit] = biases[unit]
        for index in range(net.sizes[layer - 1]):
            offset += size
            value = values[index]
            if value != 0:
                row = net.weights[offset:]
                for unit in range(size):
                    outputs[unit] += value * row[unit]
        offset += size
        if layer < last and net.tanh:
            for unit in range(size):
                outputs[unit] = math.tanh(outputs[unit])
        elif layer < last:
            for unit in range(size):
                outputs[unit] = max(outputs[unit], np.float32(0))
        values = outputs
    return last & 1, net.sizes[last]


@inline
def _decide(net: _Net, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    side, actions = _forward(net, offer.features)
    logits = net.units[side]
    best, highest = fabric.k, -np.inf
    for action in range(actions):
        column = REQUEST_FEATURES + ROUTE_FEATURES * action + INIT_INDEX
        if net.masked and action < fabric.k and offer.features[column] < 0:
            continue
        if logits[action] > highest:
            best, highest = action, logits[action]
    return best, FIRST_FIT


@kernel
def _logit_rows(net: _Net, features: Array, out: Array) -> None:
    for row in range(len(features)):
        side, actions = _forward(net, features[row])
        for action in range(actions):
            out[row, action] = net.units[side, action]


class NeuralPolicy(Policy):
    """A multilayer perceptron that acts by argmax. With k outputs, it has no reject action."""

    def __init__(
        self,
        name: str,
        scenario: Scenario,
        layers: Sequence[Layer],
        activation: Activation,
        coding: CodingName,
        masked: bool,
        scales: Sequence[float] | None = None,
    ) -> None:
        super().__init__(name, scenario)
        self.layers, self.uses_mask = layers, masked
        code = make_coding(coding, scenario)
        if scales:  # those of training stay, when the agent runs under other settings
            slots, bit_rate, width = map(float, scales)
            code = code._replace(slots=slots, bit_rate=bit_rate, width=width)
        self._settings = {
            "activation": activation,
            "coding": coding,
            "masked": masked,
            "scales": [code.slots, code.bit_rate, code.width],
        }
        sizes = [code.inputs, *(len(biases) for _, biases in layers)]
        shapes = [weights.shape for weights, _ in layers]
        if not layers or shapes != list(pairwise(sizes)) or sizes[-1] - scenario.k not in (0, 1):
            raise InputError(
                f"The agent {name!r} does not suit this scenario: its layers are {shapes}, but "
                f"{len(scenario.topology.nodes)} nodes and 'k' = {scenario.k} need "
                f"{code.inputs} inputs and {scenario.k + 1} actions."
            )
        flat = np.concatenate([np.append(b, w) for w, b in layers], dtype=np.float32)
        if not np.isfinite(flat).all() or activation not in get_args(Activation):
            raise InputError(
                f"The agent {name!r} has weights or an activation that cannot be used."
            )
        units = np.empty((2, max(sizes)), dtype=np.float32)
        self._net = _Net(code, np.array(sizes), flat, activation == "tanh", bool(masked), units)

    def compiled(self) -> tuple[Decide, Any]:
        return _decide, self._net._replace(units=np.empty_like(self._net.units))

    def logits(self, features: Array, masks: Array) -> NDArray[np.float64]:
        """The network's outputs, with -inf for an action that it cannot take."""
        rows = self.columns.checked(features)
        k, nodes = self.scenario.k, len(self.scenario.topology.nodes)
        if not ((rows[:, [SRC, DST]] >= 0) & (rows[:, [SRC, DST]] < nodes)).all():
            raise InputError(f"'src_node' and 'dst_node' are positions from 0 to {nodes - 1}.")
        logits = np.full((len(rows), k + 1), -np.inf)
        _logit_rows(self.compiled()[1], rows, logits)
        if self.uses_mask:
            logits[~masks] = -np.inf
        logits[np.isneginf(logits).all(axis=1), k] = 0
        return logits

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        logits = self.logits(features, masks)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def to_bytes(self) -> bytes:
        """A safetensors file. `settings` holds JSON text."""
        settings = np.frombuffer(json.dumps(self._settings).encode(), dtype=np.uint8)
        arrays: dict[str, Array] = {"settings": settings}
        for index, (weights, biases) in enumerate(self.layers):
            arrays[f"weights.{index}"] = np.ascontiguousarray(weights, dtype=np.float32)
            arrays[f"biases.{index}"] = np.ascontiguousarray(biases, dtype=np.float32)
        return save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, name: str, scenario: Scenario) -> NeuralPolicy:
        arrays = load(data)
        settings = json.loads(arrays.pop("settings").tobytes())
        count = len(arrays) // 2
        layers = [(arrays[f"weights.{index}"], arrays[f"biases.{index}"]) for index in range(count)]
        return cls(name, scenario, layers, **settings)
