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

CodingName = Literal["raw", "scaled", "optical-rl-gym", "per-route"]
_RAW, _SCALED, _OPTICAL_RL_GYM, _PER_ROUTE = range(4)
_SCALED_ROUTE_INPUTS = 8
# The first inputs of each route in the `per-route` coding, which has none for the nodes.
IS_FULL, FIRST_SLOT, RANK, SPECTRUM_USED = range(4)
_PER_ROUTE_INPUTS = 8


class Normalization(NamedTuple):
    """Each input becomes (input - mean) / deviation, kept within ±`clip`."""

    mean: Sequence[float]
    deviation: Sequence[float]
    clip: float


class Coding(NamedTuple):
    kind: int
    inputs: int
    extra: NDArray[np.int64]  # (copy, 2): an input, and the extra feature that it takes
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
    extra: tuple[str, ...] = (),
    dtype: str | None = None,
    normalization: Normalization | None = None,
) -> Coding:
    """As in Stable-Baselines3, inputs are cast to an integer `dtype` before they are normalised."""
    if name not in get_args(CodingName):
        raise unknown("coding", name, get_args(CodingName))
    network, nodes, k = scenario.network(), len(scenario.topology.nodes), scenario.k
    sources = _sources(name, FeatureTable(k, extra), nodes)
    bit_rate = max(rate for rate, _ in scenario.bit_rates)
    width = network.typical_width(bit_rate)
    mean, deviation, clip = normalization or ((), (), 0)
    return Coding(
        kind=get_args(CodingName).index(name),
        inputs=len(sources),
        extra=np.column_stack([np.flatnonzero(sources >= 0), sources[sources >= 0]]),
        slots=float(scenario.slots),
        bit_rate=bit_rate,
        width=width,
        hops=hop_table(network),
        lowest=float(np.iinfo(dtype).min) if dtype else 0.0,
        levels=2.0 ** np.iinfo(dtype).bits if dtype else 0.0,
        moments=np.array([mean, deviation], dtype=float).T.copy(),
        clip=float(clip),
    )


def _sources(name: CodingName, columns: FeatureTable, nodes: int) -> Array:
    """For each input, the extra feature that it takes as it is; or -1."""
    k, extra = columns.k, np.arange(columns.paper_count, len(columns))
    if name == "per-route":  # each route gets its own extra features, and those of no route
        groups = columns.groups[extra]
        own = (extra[np.isin(groups, (x + 1, k + 1))] for x in range(k))
        return np.concatenate([np.append([-1] * _PER_ROUTE_INPUTS, part) for part in own])
    coded = {
        "raw": columns.paper_count,
        "scaled": 1 + 2 * nodes + _SCALED_ROUTE_INPUTS * k,
        "optical-rl-gym": 1 + 2 * nodes + ROUTE_FEATURES * k,
    }
    return np.append([-1] * coded[name], extra)


@inline
def _route_alone(coding: Coding, route: Array, rank: float, hops: int, inputs: Array) -> None:
    if route[INIT_INDEX] < 0:
        inputs[IS_FULL] = 1
        return
    # Shapley values mix states, so a route may seem to fit and yet have no width or free slots.
    width, block = max(route[REQ_SLOTS], 1.0), max(route[AVG_BLOCK], 1.0)
    inputs[FIRST_SLOT] = 4 * route[INIT_INDEX] / coding.slots - 1.5
    inputs[RANK] = 2 * rank - 1
    inputs[SPECTRUM_USED] = math.log(width * max(hops, 1) / coding.width) - 1
    inputs[4] = 4 * math.sqrt(route[FREE_PATH] / coding.slots) - 2
    inputs[5] = route[FREE_BLOCK] == width
    inputs[6] = math.log(block / width)
    inputs[7] = math.log(width / coding.width) + 0.5


@inline
def _route_by_route(coding: Coding, features: Array, inputs: Array) -> None:
    hops = coding.hops[int(features[SRC]), int(features[DST])]
    for x in range(len(hops)):
        route, rank = features[REQUEST_FEATURES + ROUTE_FEATURES * x :], x / max(len(hops) - 1, 1)
        _route_alone(coding, route, rank, hops[x], inputs[x * (coding.inputs // len(hops)) :])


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
    for index in range(coding.inputs):
        inputs[index] = features[index] if coding.kind == _RAW else 0
    if coding.kind == _PER_ROUTE:
        _route_by_route(coding, features, inputs)
    elif coding.kind != _RAW:
        _with_one_hot_nodes(coding, features, inputs)
    for copy in range(len(coding.extra)):
        inputs[coding.extra[copy, 0]] = features[coding.extra[copy, 1]]
    if coding.levels:
        for index in range(coding.inputs):
            whole = np.trunc(np.float64(inputs[index]))
            inputs[index] = whole - coding.levels * np.floor(
                (whole - coding.lowest) / coding.levels
            )
    for index in range(len(coding.moments)):
        value = (inputs[index] - coding.moments[index, 0]) / coding.moments[index, 1]
        inputs[index] = min(max(value, -coding.clip), coding.clip)


def is_per_route(coding: Coding) -> bool:
    return coding.kind == _PER_ROUTE


@kernel
def _encode_rows(coding: Coding, features: Array, inputs: Array) -> None:
    for row in range(len(features)):
        encode(coding, features[row], inputs[row])


def encode_rows(coding: Coding, features: Array) -> NDArray[np.float32]:
    """The inputs for rows of features that the simulator made."""
    inputs = np.empty((len(features), coding.inputs), dtype=np.float32)
    _encode_rows(coding, features, inputs)
    return inputs
