"""How a neural agent turns raw features into its inputs. The coding is saved with the agent."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline, kernel
from xrlcore.policies.heuristics import hop_table
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import (
    AVG_BLOCK,
    BIT_RATE,
    DST,
    FREE_BLOCK,
    FREE_PATH,
    INIT_INDEX,
    REQ_SLOTS,
    REQUEST_FEATURES,
    ROUTE_FEATURES,
    SRC,
    Array,
)
from xrlcore.sim.scenario import Scenario

CodingName = Literal["raw", "scaled", "optical-rl-gym"]
_RAW, _SCALED, _OPTICAL_RL_GYM = range(3)
_SCALED_ROUTE_INPUTS = 8


class Coding(NamedTuple):
    kind: int
    inputs: int
    slots: float
    bit_rate: float  # a typical large request, in Gb/s
    width: float  # the slots that it needs on a typical route
    hops: NDArray[np.int16]  # (source, destination, candidate)


def make_coding(name: CodingName, scenario: Scenario) -> Coding:
    network, nodes, k = scenario.network(), len(scenario.topology.nodes), scenario.k
    inputs = {
        "raw": len(FeatureTable(k)),
        "scaled": 1 + 2 * nodes + _SCALED_ROUTE_INPUTS * k,
        "optical-rl-gym": 1 + 2 * nodes + ROUTE_FEATURES * k,
    }[name]
    bit_rate = max(rate for rate, _ in scenario.bit_rates)
    width = bit_rate / max(float(network.fabric.slot_gbps.mean()), 1.0) + scenario.guard_slots
    kind = get_args(CodingName).index(name)
    return Coding(kind, inputs, float(scenario.slots), bit_rate, width, hop_table(network))


@inline
def _scaled_route(coding: Coding, route: Array, hops: int, inputs: Array) -> None:
    if route[INIT_INDEX] < 0:
        inputs[0] = -1
    else:
        inputs[0] = 1
        inputs[1] = 2 * route[INIT_INDEX] / coding.slots - 1
        inputs[2] = min((route[FREE_BLOCK] - route[REQ_SLOTS]) / coding.width, 2) - 0.5
        # Hops follow from the two node features; spelling them out spares millions of steps.
        inputs[3] = route[REQ_SLOTS] * hops / (2 * coding.width) - 1
        inputs[4] = hops / 2 - 1.5
    inputs[5] = route[REQ_SLOTS] / coding.width - 1
    inputs[6] = 4 * math.sqrt(route[FREE_PATH] / coding.slots) - 2
    inputs[7] = math.sqrt(route[AVG_BLOCK] / coding.width) - 1


@inline
def _optical_rl_gym_route(coding: Coding, route: Array, inputs: Array) -> None:
    fits, exists, slots = route[INIT_INDEX] >= 0, route[REQ_SLOTS] > 0, coding.slots
    inputs[0] = (2 * route[INIT_INDEX] - slots) / slots if fits else -1
    inputs[1] = (route[FREE_BLOCK] - 8) / 8 if fits else -1
    inputs[2] = (route[REQ_SLOTS] - 5.5) / 3.5 if exists else -1
    inputs[3] = (2 * route[FREE_PATH] - slots) / slots if exists else -1
    inputs[4] = (route[AVG_BLOCK] - 4) / 4 if exists and route[FREE_PATH] > 0 else -1


@inline
def encode(coding: Coding, features: Array, inputs: Array) -> None:
    for index in range(coding.inputs):
        inputs[index] = features[index] if coding.kind == _RAW else 0
    if coding.kind == _RAW:
        return
    nodes, src, dst = len(coding.hops), int(features[SRC]), int(features[DST])
    if coding.kind == _SCALED:
        inputs[0] = 2 * features[BIT_RATE] / coding.bit_rate - 1
        inputs[1 + src] = inputs[1 + nodes + dst] = 1
    else:
        inputs[0] = features[BIT_RATE] / 100
        inputs[1 + min(src, dst)] = inputs[1 + nodes + max(src, dst)] = 1
    for x in range(coding.hops.shape[2]):
        route = features[REQUEST_FEATURES + ROUTE_FEATURES * x :]
        if coding.kind == _SCALED:
            place = 1 + 2 * nodes + _SCALED_ROUTE_INPUTS * x
            _scaled_route(coding, route, coding.hops[src, dst, x], inputs[place:])
        else:
            _optical_rl_gym_route(coding, route, inputs[1 + 2 * nodes + ROUTE_FEATURES * x :])


@kernel
def _encode_rows(coding: Coding, features: Array, inputs: Array) -> None:
    for row in range(len(features)):
        encode(coding, features[row], inputs[row])


def encode_rows(coding: Coding, features: Array) -> NDArray[np.float32]:
    """The inputs for rows of features that the simulator made."""
    inputs = np.empty((len(features), coding.inputs), dtype=np.float32)
    _encode_rows(coding, features, inputs)
    return inputs
