"""A trained policy network as plain arrays, evaluated without torch."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from xrlcore.errors import InputError
from xrlcore.jit import inline, kernel
from xrlcore.network.topology import Frozen
from xrlcore.policies.coding import (
    Coding,
    CodingName,
    Normalization,
    encode,
    is_per_route,
    make_coding,
)
from xrlcore.policies.dense import Activation, Dense, Layer, forward, make_dense
from xrlcore.policies.own_functions import bound, extra_features
from xrlcore.policies.variants import OwnFunction
from xrlcore.sim.batch import Batch
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import (
    DST,
    FIRST_FIT,
    INIT_INDEX,
    REQUEST_FEATURES,
    ROUTE_FEATURES,
    SRC,
    Array,
    Decide,
    Fabric,
    Offer,
)
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator


class AgentSettings(Frozen):
    """All that an agent's file holds beside its weights. Defaults are left out of the file."""

    activation: Activation
    coding: CodingName
    masked: bool
    scales: tuple[float, float, float] | None = None  # the coding's, as they were in training
    dtype: str | None = None  # the integer type that its inputs were cast to
    normalization: Normalization | None = None
    sampled: bool = False
    q_values: bool = False  # its outputs are returns, not logits
    features: OwnFunction | None = None  # what fills its columns after the paper's


class _Net(NamedTuple):
    coding: Coding
    dense: Dense
    masked: bool
    sampled: bool
    inputs: NDArray[np.float32]  # scratch
    logits: NDArray[np.float32]  # scratch, for each action that it has


@inline
def _fill_logits(net: _Net, features: Array) -> None:
    """The network reads all the inputs in one pass; or under `per-route`, a route's in each."""
    dense, logits = net.dense, net.logits
    inputs, outputs = dense.sizes[0], dense.sizes[len(dense.sizes) - 1]
    encode(net.coding, features, net.inputs)
    logits[len(logits) - 1] = 0
    for x in range(len(net.inputs) // inputs):
        own = net.inputs[x * inputs : (x + 1) * inputs]
        for index in range(len(own)):
            dense.units[0, index] = own[index]
        side = forward(dense)
        for output in range(outputs):
            logits[x + output] = dense.units[side, output]


@inline
def _draw(logits: Array, best: int, draw: float) -> int:
    """As `drawn_actions` does."""
    highest, total = np.float64(logits[best]), 0.0
    for action in range(len(logits)):
        total += math.exp(logits[action] - highest)
    summed = 0.0
    for action in range(len(logits)):
        summed += math.exp(logits[action] - highest)
        if summed > draw * total:
            return action
    return best


@inline
def _decide(net: _Net, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    _fill_logits(net, offer.features)
    logits, best, highest = net.logits, fabric.k, -np.inf
    for action in range(len(logits)):
        column = REQUEST_FEATURES + ROUTE_FEATURES * action + INIT_INDEX
        if net.masked and action < fabric.k and offer.features[column] < 0:
            logits[action] = -np.inf
        if logits[action] > highest:
            best, highest = action, logits[action]
    if net.sampled and highest > -np.inf:
        return _draw(logits, best, offer.draw), FIRST_FIT
    return best, FIRST_FIT


@kernel
def _logit_rows(net: _Net, features: Array, out: Array) -> None:
    for row in range(len(features)):
        _fill_logits(net, features[row])
        for action in range(len(net.logits)):
            out[row, action] = net.logits[action]


class NeuralPolicy(Policy):
    """A multilayer perceptron. With k outputs, it has no reject action.

    Under the `per-route` coding it scores each route in turn, and rejecting scores 0.
    """

    def __init__(
        self, name: str, scenario: Scenario, layers: Sequence[Layer], settings: AgentSettings
    ) -> None:
        super().__init__(name, scenario)
        self.layers, self.uses_mask, self.samples = layers, settings.masked, settings.sampled
        self._features = settings.features
        if settings.features:
            self.columns = FeatureTable(scenario.k, settings.features.columns)
        code = make_coding(
            settings.coding, scenario, self.columns.extra, settings.dtype, settings.normalization
        )
        # The scales of training stay, when the agent runs under other settings.
        slots, bit_rate, width = settings.scales or (code.slots, code.bit_rate, code.width)
        code = code._replace(slots=slots, bit_rate=bit_rate, width=width)
        self.settings = settings.model_copy(update={"scales": (slots, bit_rate, width)})
        self._check_layers(code)
        dense = make_dense(layers, settings.activation)
        actions = scenario.k + 1 if is_per_route(code) else dense.sizes[-1]
        scratch = np.empty(code.inputs, np.float32), np.empty(actions, np.float32)
        self._net = _Net(code, dense, settings.masked, settings.sampled, *scratch)

    def _check_layers(self, code: Coding) -> None:
        k, nodes = self.scenario.k, len(self.scenario.topology.nodes)
        inputs = code.inputs // k if is_per_route(code) else code.inputs
        outputs = [1] if is_per_route(code) else [k, k + 1]
        sizes = [inputs, *(len(biases) for _, biases in self.layers)]
        shapes = [weights.shape for weights, _ in self.layers]
        if not shapes or shapes != list(pairwise(sizes)) or sizes[-1] not in outputs:
            raise InputError(
                f"The agent {self.name!r} does not suit this scenario: its layers are {shapes}, "
                f"but {nodes} nodes and 'k' = {k} need {code.inputs} inputs and {k + 1} actions."
            )
        is_finite = all(np.isfinite(array).all() for layer in self.layers for array in layer)
        deviations = code.moments[:, 1]
        if not is_finite or len(deviations) not in (0, code.inputs) or (deviations <= 0).any():
            raise InputError(f"The agent {self.name!r} has weights that cannot be used.")

    def _own_net(self) -> _Net:
        net = self._net
        dense = net.dense.with_own_scratch()
        return net._replace(dense=dense, inputs=net.inputs.copy(), logits=net.logits.copy())

    def compiled(self) -> tuple[Decide, Any] | None:
        return None if self._features else (_decide, self._own_net())

    def observation(self, simulator: Simulator, requests: Array, features: Array) -> Array:
        if not self._features:
            return features.copy()
        self._features = bound(self._features, self.trained_on)
        extra = extra_features(self._features, Batch(simulator, requests, features))
        return np.hstack([features, extra])

    def logits(self, features: Array, masks: Array) -> NDArray[np.float64]:
        """The network's outputs, with -inf for an action that it cannot take."""
        rows = self.columns.checked(features)
        k, nodes = self.scenario.k, len(self.scenario.topology.nodes)
        ends = rows[:, SRC : DST + 1]
        if not ((ends >= 0) & (ends < nodes)).all():
            raise InputError(f"'src_node' and 'dst_node' are positions from 0 to {nodes - 1}.")
        logits = np.full((len(rows), k + 1), -np.inf)
        _logit_rows(self._own_net(), rows, logits)
        if self.uses_mask:
            logits[~masks] = -np.inf
        logits[np.isneginf(logits).all(axis=1), k] = 0
        return logits

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        logits = self.logits(features, masks)
        if self.settings.q_values:
            return np.asarray(np.eye(logits.shape[1])[logits.argmax(axis=1)])
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def to_bytes(self) -> bytes:
        """A safetensors file. `settings` holds JSON text."""
        text = json.dumps(self.settings.model_dump(exclude_defaults=True))
        arrays: dict[str, Array] = {"settings": np.frombuffer(text.encode(), dtype=np.uint8)}
        for index, (weights, biases) in enumerate(self.layers):
            arrays[f"weights.{index}"] = np.ascontiguousarray(weights, dtype=np.float32)
            arrays[f"biases.{index}"] = np.ascontiguousarray(biases, dtype=np.float32)
        return save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes, name: str, scenario: Scenario) -> NeuralPolicy:
        arrays = load(data)
        settings = AgentSettings.model_validate_json(arrays.pop("settings").tobytes())
        count = len(arrays) // 2
        layers = [(arrays[f"weights.{index}"], arrays[f"biases.{index}"]) for index in range(count)]
        return cls(name, scenario, layers, settings)
