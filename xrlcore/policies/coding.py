"""How a neural agent turns raw features into its inputs. The coding is saved with the agent."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import unknown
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


class Normalization(NamedTuple):
    """Each input becomes (input - mean) / deviation, kept within ±`clip`."""

    mean: Sequence[float]
    deviation: Sequence[float]
    clip: float


class Coding(NamedTuple):
    kind: int
    inputs: int
    extra: int  # how many of them, at the end, are extra features
    slots: float
    bit_rate: float  # a typical large request, in Gb/s
    width: float  # the slots that it needs on a typical route
    hops: NDArray[np.int16]  # (source, destination, candidate)
    lowest: float  # of the integer type that inputs are cast to
    levels: float  # how many values that type has; 0 for floats
    moments: NDArray[np.float64]  # (input, 2): mean and deviation; no rows unless normalised
    clip: float


def make_coding(
    name: CodingName,
    scenario: Scenario,
    extra: int = 0,
    dtype: str | None = None,
    normalization: Normalization | None = None,
) -> Coding:
    """As in Stable-Baselines3, inputs are cast to an integer `dtype` before they are normalised."""
    if name not in get_args(CodingName):
        raise unknown("coding", name, get_args(CodingName))
    network, nodes, k = scenario.network(), len(scenario.topology.nodes), scenario.k
    inputs = {
        "raw": len(FeatureTable(k)),
        "scaled": 1 + 2 * nodes + _SCALED_ROUTE_INPUTS * k,
        "optical-rl-gym": 1 + 2 * nodes + ROUTE_FEATURES * k,
    }[name]
    bit_rate = max(rate for rate, _ in scenario.bit_rates)
    width = network.typical_width(bit_rate)
    mean, deviation, clip = normalization or ((), (), 0)
    return Coding(
        kind=get_args(CodingName).index(name),
        inputs=inputs + extra,
        extra=extra,
        slots=float(scenario.slots),
        bit_rate=bit_rate,
        width=width,
        hops=hop_table(network),
        lowest=float(np.iinfo(dtype).min) if dtype else 0.0,
        levels=2.0 ** np.iinfo(dtype).bits if dtype else 0.0,
        moments=np.array([mean, deviation], dtype=float).T.copy(),
        clip=float(clip),
    )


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
def _with_one_hot_nodes(coding: Coding, features: Array, inputs: Array) -> None:
    for index in range(coding.inputs):
        inputs[index] = 0
    for back in range(1, coding.extra + 1):
        inputs[coding.inputs - back] = features[len(features) - back]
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


@inline
def encode(coding: Coding, features: Array, inputs: Array) -> None:
    if coding.kind == _RAW:
        for index in range(coding.inputs):
            inputs[index] = features[index]
    else:
        _with_one_hot_nodes(coding, features, inputs)
    if coding.levels:
        for index in range(coding.inputs):
            whole = np.trunc(np.float64(inputs[index]))
            inputs[index] = whole - coding.levels * np.floor(
                (whole - coding.lowest) / coding.levels
            )
    for index in range(len(coding.moments)):
        value = (inputs[index] - coding.moments[index, 0]) / coding.moments[index, 1]
        inputs[index] = min(max(value, -coding.clip), coding.clip)


@kernel
def _encode_rows(coding: Coding, features: Array, inputs: Array) -> None:
    for row in range(len(features)):
        encode(coding, features[row], inputs[row])


def encode_rows(coding: Coding, features: Array) -> NDArray[np.float32]:
    """The inputs for rows of features that the simulator made."""
    inputs = np.empty((len(features), coding.inputs), dtype=np.float32)
    _encode_rows(coding, features, inputs)
    return inputs
